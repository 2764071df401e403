"""Ray's releases, and the one that a job is checked against."""

from __future__ import annotations

from typing import NamedTuple

from raylint.findings import Span

Version = tuple[int, int, int]

NEWEST_RAY: Version = (2, 61, 0)
V2_AVAILABLE_FROM = (2, 41)
V2_DEFAULT_FROM = (2, 51)

_MINORS = {1: [*range(14)], 2: [*range(13), *range(20, 25), *range(30, NEWEST_RAY[1] + 1)]}
_LAST_PATCHES = {
    **dict.fromkeys(((2, n) for n in (0, 3, 5, 8, 36, 42, 44, 47, 50, 52, 54, 55, 56, 57, 60)), 1),
    **dict.fromkeys(((2, n) for n in (7, 49, 51, 58)), 2),
    **dict.fromkeys(((2, n) for n in (6, 9)), 3),
    NEWEST_RAY[:2]: NEWEST_RAY[2],
}
RAY_RELEASES: tuple[Version, ...] = tuple(
    (major, minor, patch)
    for major, minors in _MINORS.items()
    for minor in minors
    for patch in range(_LAST_PATCHES.get((major, minor), 0) + 1)
)
"""Those from which a range is resolved. Ray skipped some numbers."""

PINNED_PACKAGES = ("ray", "python", "pydantic", "torch", "torchdata")
"""Those whose versions bear on a finding."""


class Pin(NamedTuple):
    """What a project asks of one package's version, in PEP 440's terms."""

    package: str
    specifier: str
    span: Span


class Target(NamedTuple):
    """The Ray version and Train API of a job, and how raylint knows."""

    version: Version
    v2: bool
    stated: bool
    """True for an option, a setting or an exact pin; False for a range, a conflict or no pin."""
    origin: str
    pins: tuple[Pin, ...] = ()
    """Those of the job's environment. They hold none for Ray if an option or setting gave it."""
    asks_for_v2: bool | None = None
    """What an option, a setting or the code itself chooses, whatever the files beside it do."""
    switch: bool | None = None
    """That, or else what those files choose."""

    def inferred_as(self, version: Version) -> Target:
        """The same environment with the Ray that the code is written for, unless one is stated."""
        if self.stated or version >= self.version:
            return self
        origin = f"the newest that accepts the code; {self.origin}"
        return self._replace(version=version, v2=uses_v2(version, self.switch), origin=origin)

    def launched_by(self, script: Target) -> Target:
        """A script's own pin, and its `RAY_TRAIN_V2_ENABLED`, hold for the modules it imports."""
        if script.stated and not self.stated:
            asked = script.asks_for_v2 if self.asks_for_v2 is None else self.asks_for_v2
            switch = script.switch if asked is None else asked
            is_v2 = uses_v2(script.version, switch)
            return script._replace(v2=is_v2, asks_for_v2=asked, switch=switch)
        if self.asks_for_v2 is not None or script.asks_for_v2 is None:
            return self
        switch = script.asks_for_v2
        return self._replace(v2=uses_v2(self.version, switch), switch=switch)

    def since(self, *version: int) -> bool:
        return self.version >= version

    def v2_since(self, *version: int) -> bool:
        return self.v2 and self.version >= version

    @property
    def release(self) -> str:
        major, minor, patch = self.version
        return f"Ray {major}.{minor}" + (f".{patch}" if patch else "")


def uses_v2(version: Version, switch: bool | None) -> bool:
    """Whether Train V2 is on, given what `RAY_TRAIN_V2_ENABLED` or `train-api` asks for."""
    if version < V2_AVAILABLE_FROM:
        return False
    return version >= V2_DEFAULT_FROM if switch is None else switch
