"""Ray's releases, and the one that a job is checked against."""

from __future__ import annotations

from typing import NamedTuple

Version = tuple[int, int, int]

NEWEST_RAY: Version = (2, 61, 0)
V2_AVAILABLE_FROM = (2, 41)
V2_DEFAULT_FROM = (2, 51)


class Target(NamedTuple):
    """The Ray version and Train API of a job, and how raylint knows."""

    version: Version
    v2: bool
    stated: bool
    """True for an option, a setting or an exact pin; False for a range, a conflict or no pin."""
    origin: str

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
