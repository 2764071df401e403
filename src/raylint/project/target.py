"""Decides which Ray a file's jobs are checked against."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache, lru_cache

from raylint.knowledge.compatibility import FIRST_RAY_FOR_PYTHON
from raylint.knowledge.timeline import OLDEST_CHECKED
from raylint.knowledge.versions import (
    NEWEST_RAY,
    RAY_RELEASES,
    V2_AVAILABLE_FROM,
    Pin,
    Target,
    Version,
    uses_v2,
)
from raylint.project.files import FileStore
from raylint.project.installed import VENV, installed_ray
from raylint.project.pins.inline import inline_pins
from raylint.project.pins.ranges import admitted, is_exact, newest_ray
from raylint.project.pins.search import Found, PinSearch
from raylint.project.pins.switch import CodeSwitches
from raylint.project.roots import import_roots, project_root
from raylint.project.settings import Options, SettingsFinder


class TargetFinder:
    def __init__(self, store: FileStore, settings: SettingsFinder, options: Options) -> None:
        self._store = store
        self._settings = settings
        self._options = options
        self._search = PinSearch(store, settings)
        self._switches = CodeSwitches(store)
        self._roots = cache(self._roots_of)
        self._root = cache(lambda folder: project_root(store, folder))
        self._installed = cache(lambda folder: installed_ray(store, folder))

    def for_file(self, path: str) -> Target:
        settings, data = self._settings.for_file(path), self._bytes_of(path)
        found = self._with_own_pins(self._search.for_folder(os.path.dirname(path)), path, data)
        pins = found.environment
        if given := self._options.ray_version or settings.ray_version:
            origin = "--ray-version" if self._options.ray_version else "the ray-version setting"
            version, stated = given, True
            pins = tuple(pin for pin in pins if pin.package != "ray")
        else:
            version, stated, origin = _pinned(found, self._root(os.path.dirname(path)).folder)
            installed = None if stated else self._installed(os.path.dirname(path))
            if installed and (not found.ray or installed in admitted(found.ray, (installed,))):
                version, stated, origin = installed, True, f"what is installed in {VENV}"
        asked: bool | None = None
        if api := self._options.train_api or settings.train_api:
            asked = api == "v2"
        elif version >= V2_AVAILABLE_FROM:
            asked = self._switches.for_file(path, data, self._roots(os.path.dirname(path)))
        switch = found.switch if asked is None else asked
        return Target(version, uses_v2(version, switch), stated, origin, pins, asked, switch)

    def _bytes_of(self, path: str) -> bytes:
        try:
            return self._store.read(path)
        except OSError:
            return b""

    def _roots_of(self, folder: str) -> list[str]:
        return import_roots(self._store, folder, self._settings.for_folder(folder).src)

    @staticmethod
    def _with_own_pins(found: Found, path: str, data: bytes) -> Found:
        pins = inline_pins(path, data)
        if ray := tuple(pin for pin in pins if pin.package == "ray"):
            return Found(ray, pins, found.switch)
        replaced = {pin.package for pin in pins}
        kept = (pin for pin in found.environment if pin.package not in replaced)
        return found._replace(environment=(*pins, *kept))


def older_releases(target: Target) -> list[Version]:
    """The last patch of each earlier release that could be installed instead, oldest first."""
    ray, python = ([p for p in target.pins if p.package == name] for name in ("ray", "python"))
    lowest = admitted(python)[:1] if python else ()
    floors = [first for since, first in FIRST_RAY_FOR_PYTHON if lowest >= (since,)]
    floor = max(OLDEST_CHECKED, *floors, V2_AVAILABLE_FROM if target.switch else OLDEST_CHECKED)
    versions = admitted(ray, RAY_RELEASES) if ray else RAY_RELEASES
    by_minor = {each[:2]: each for each in versions if each in RAY_RELEASES}
    return [each for minor, each in by_minor.items() if floor <= minor < target.version[:2]]


@lru_cache(maxsize=256)
def _pinned(found: Found, root: str) -> tuple[Version, bool, str]:
    """The version, whether it is stated, and where it comes from."""
    if not found.ray:
        return NEWEST_RAY, False, "pins that disagree" if found.is_disputed else "no pin"
    version = newest_ray(found.ray)
    if version is None:
        newest = max(newest_ray([pin]) or NEWEST_RAY for pin in found.ray)
        return newest, False, f"pins that disagree, in {_files_of(found.ray, root)}"
    exact = [pin for pin in found.ray if is_exact([pin])]
    pin = (exact or found.ray)[0]
    return version, bool(exact), f"ray{pin.specifier} in {_files_of([pin], root)}"


def _files_of(pins: Sequence[Pin], root: str) -> str:
    first, *others = dict.fromkeys(os.path.relpath(pin.span.path, root) for pin in pins)
    if len(others) > 1:
        return f"{first} and {len(others)} other files"
    return " and ".join([first, *others])
