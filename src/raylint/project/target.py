"""Decides which Ray a file's jobs are checked against."""

from __future__ import annotations

import re

from raylint.knowledge.versions import NEWEST_RAY, Target, uses_v2
from raylint.project.files import FileStore
from raylint.project.settings import Options, SettingsFinder

_V2_SWITCH = re.compile(r"^[^#\n]*RAY_TRAIN_V2_ENABLED\W{1,8}(0|1|true|false)\b", re.M | re.I)


class TargetFinder:
    def __init__(self, store: FileStore, settings: SettingsFinder, options: Options) -> None:
        self._store = store
        self._settings = settings
        self._options = options

    def for_file(self, path: str) -> Target:
        settings = self._settings.for_file(path)
        api = self._options.train_api or settings.train_api
        switch = api == "v2" if api else None
        if switch is None and (match := _V2_SWITCH.search(self._store.text(path) or "")):
            switch = match[1].lower() in ("1", "true")
        for version, origin in (
            (self._options.ray_version, "--ray-version"),
            (settings.ray_version, "the ray-version setting"),
        ):
            if version is not None:
                return Target(version, uses_v2(version, switch), True, origin)
        return Target(NEWEST_RAY, uses_v2(NEWEST_RAY, switch), False, "no pin")
