"""Which versions a set of pins on one package admits."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cache

from raylint.knowledge.versions import NEWEST_RAY, RAY_RELEASES, Pin, Version

_RELEASE = re.compile(r"(\d+)(?:\.(\d+))?(?:\.(\d+))?")
_EXACT = re.compile(r"==[\d.]+")


def _versions_in(specifier: str) -> list[Version]:
    return [(int(a), int(b or 0), int(c or 0)) for a, b, c in _RELEASE.findall(specifier)]


def is_exact(pins: Iterable[Pin]) -> bool:
    return any(_EXACT.fullmatch(clause) for pin in pins for clause in pin.specifier.split(","))


def admitted(pins: Sequence[Pin], also_try: tuple[Version, ...] = ()) -> tuple[Version, ...]:
    """A sample of the versions that satisfy every pin, oldest first. Empty if they conflict.

    It holds the lowest one, and each admitted version of `also_try`.
    """
    return _admitted(",".join(sorted({pin.specifier for pin in pins})), also_try)


@cache
def _admitted(specifier: str, also_try: tuple[Version, ...]) -> tuple[Version, ...]:
    named = _versions_in(specifier)
    if _EXACT.fullmatch(specifier):
        return tuple(named)
    from packaging.specifiers import SpecifierSet

    samples = {(0, 0, 0), *named, *also_try}
    for major, minor, patch in named:
        samples |= {(major, minor, patch + 1), (major, minor + 1, 0), (major + 1, 0, 0)}
    allowed = SpecifierSet(specifier)
    return tuple(each for each in sorted(samples) if ".".join(map(str, each)) in allowed)


def newest_ray(pins: Sequence[Pin]) -> Version | None:
    """The newest known release that the pins admit; failing that, the nearest version to one."""
    versions = admitted(pins, RAY_RELEASES)
    released = set(versions).intersection(RAY_RELEASES)
    older = [version for version in versions if version < NEWEST_RAY]
    return max(released or older or versions[:1], default=None)
