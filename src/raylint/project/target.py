"""Decides which Ray a file's jobs are checked against."""

from __future__ import annotations

import os
from collections.abc import Sequence

from raylint.errors import UnreadableFile
from raylint.knowledge.versions import NEWEST_RAY, Pin, Target, Version, uses_v2
from raylint.project.files import FileStore
from raylint.project.pins.inline import inline_pins
from raylint.project.pins.ranges import is_exact, newest_ray
from raylint.project.pins.search import Found, PinSearch
from raylint.project.pins.switch import SWITCH, switch_in_code
from raylint.project.roots import project_root
from raylint.project.settings import Options, SettingsFinder
from raylint.source.document import Document, is_notebook


class TargetFinder:
    def __init__(self, store: FileStore, settings: SettingsFinder, options: Options) -> None:
        self._store = store
        self._settings = settings
        self._options = options
        self._search = PinSearch(store, settings)

    def for_file(self, path: str) -> Target:
        settings, found = self._settings.for_file(path), self._found_for(path)
        api = self._options.train_api or settings.train_api
        switch = api == "v2" if api else found.switch
        for given, origin in (
            (self._options.ray_version, "--ray-version"),
            (settings.ray_version, "the ray-version setting"),
        ):
            if given is not None:
                others = tuple(pin for pin in found.environment if pin.package != "ray")
                return Target(given, uses_v2(given, switch), True, origin, others)
        version, stated, origin = self._pinned(found, path)
        return Target(version, uses_v2(version, switch), stated, origin, found.environment)

    def _found_for(self, path: str) -> Found:
        found = self._search.for_folder(os.path.dirname(path))
        document = self._document_that_may_pin(path)
        if document is None:
            return found
        if (switch := switch_in_code(document)) is not None:
            found = found._replace(switch=switch)
        pins = inline_pins(document)
        if ray := tuple(pin for pin in pins if pin.package == "ray"):
            return Found(ray, pins, found.switch)
        replaced = {pin.package for pin in pins}
        kept = (pin for pin in found.environment if pin.package not in replaced)
        return found._replace(environment=(*pins, *kept))

    def _document_that_may_pin(self, path: str) -> Document | None:
        signs = [SWITCH.encode(), b"# /// script", b"install" if is_notebook(path) else b"# MAGIC"]
        try:
            data = self._store.read(path)
            return Document(path, data) if any(sign in data for sign in signs) else None
        except (OSError, UnreadableFile):
            return None

    def _pinned(self, found: Found, path: str) -> tuple[Version, bool, str]:
        """The version, whether it is stated, and where it comes from."""
        if not found.ray:
            return NEWEST_RAY, False, "pins that disagree" if found.is_disputed else "no pin"
        version = newest_ray(found.ray)
        if version is None:
            newest = max(newest_ray([pin]) or NEWEST_RAY for pin in found.ray)
            return newest, False, f"pins that disagree, in {self._files_of(found.ray, path)}"
        exact = [pin for pin in found.ray if is_exact([pin])]
        pin = (exact or found.ray)[0]
        return version, bool(exact), f"ray{pin.specifier} in {self._files_of([pin], path)}"

    def _files_of(self, pins: Sequence[Pin], path: str) -> str:
        root = project_root(self._store, os.path.dirname(path)).folder
        return " and ".join(dict.fromkeys(os.path.relpath(pin.span.path, root) for pin in pins))
