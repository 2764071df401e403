"""`[tool.raylint]` or `raylint.toml`, and the options that override it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from raylint.errors import RaylintError, did_you_mean
from raylint.knowledge.versions import Version
from raylint.project.files import FileStore
from raylint.project.patterns import Patterns, user_patterns
from raylint.project.roots import SETTINGS_FILES, folders_above, project_root
from raylint.project.toml import parse_toml


class Options(NamedTuple):
    """What a front asks for. None leaves a setting as the project has it."""

    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    exclude: tuple[str, ...] | None = None
    extend_exclude: tuple[str, ...] = ()
    force_exclude: bool = False
    ray_version: Version | None = None
    train_api: str | None = None
    unsafe_fixes: bool | None = None
    baseline: str | None = None
    config: str | None = None
    isolated: bool = False
    use_cache: bool = True
    cache_dir: str | None = None
    jobs: int = 1


class Settings(NamedTuple):
    """One `[tool.raylint]` table, with its paths made absolute."""

    path: str | None = None
    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    per_file_ignores: tuple[tuple[Patterns, tuple[str, ...]], ...] = ()
    exclude: Patterns | None = None
    extend_exclude: Patterns | None = None
    src: tuple[str, ...] = ()
    ray_version: Version | None = None
    train_api: str | None = None
    unsafe_fixes: bool = False
    baseline: str | None = None


def parse_ray_version(text: str) -> Version:
    match = re.fullmatch(r"(\d{1,4})\.(\d{1,4})(?:\.(\d{1,4}))?", text)
    if match is None:
        raise ValueError(f'must be a version such as "2.44" or "2.44.1", not "{text}"')
    return int(match[1]), int(match[2]), int(match[3] or 0)


def _text(value: Any, base: str) -> str:
    if not isinstance(value, str):
        raise ValueError("must be a string, in quotes")
    return value


def _texts(value: Any, base: str) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError("must be a list of strings")
    return tuple(value)


def _flag(value: Any, base: str) -> bool:
    if not isinstance(value, bool):
        raise ValueError("must be true or false")
    return value


def _path(value: Any, base: str) -> str:
    return os.path.normpath(os.path.join(base, _text(value, base)))


def _patterns(value: Any, base: str) -> Patterns:
    return user_patterns(base, list(_texts(value, base)))


def _train_api(value: Any, base: str) -> str:
    if value not in ("v1", "v2"):
        raise ValueError('must be "v1" or "v2"')
    return str(value)


def _per_file(value: Any, base: str) -> tuple[tuple[Patterns, tuple[str, ...]], ...]:
    if not isinstance(value, dict) or not all(isinstance(v, list) for v in value.values()):
        raise ValueError("must be a table that gives a list of rules for each path pattern")
    return tuple((user_patterns(base, [key]), _texts(rules, base)) for key, rules in value.items())


_READERS: Mapping[str, Callable[[Any, str], Any]] = {
    "select": _texts,
    "extend-select": _texts,
    "ignore": _texts,
    "per-file-ignores": _per_file,
    "exclude": _patterns,
    "extend-exclude": _patterns,
    "src": lambda value, base: tuple(_path(each, base) for each in _texts(value, base)),
    "ray-version": lambda value, base: parse_ray_version(_text(value, base)),
    "train-api": _train_api,
    "unsafe-fixes": _flag,
    "baseline": _path,
}


def _settings_from(table: Any, path: str) -> Settings:
    if not isinstance(table, dict):
        raise RaylintError(f"{path}: tool.raylint must be a table")
    fields = {}
    for key, value in table.items():
        if key not in _READERS:
            raise RaylintError(f"{path}: unknown setting `{key}`{did_you_mean(key, _READERS)}")
        try:
            fields[key.replace("-", "_")] = _READERS[key](value, os.path.dirname(path))
        except ValueError as error:
            raise RaylintError(f"{path}: `{key}` {error}") from None
    return Settings(path, **fields)


class SettingsFinder:
    """Finds the settings that hold in each folder."""

    def __init__(self, store: FileStore, options: Options) -> None:
        self._store = store
        self._options = options
        self._by_folder: dict[str, Settings] = {}
        self._everywhere = Settings() if options.isolated else None
        if options.config is not None:
            self._everywhere = self._read_named(os.path.abspath(options.config))

    def for_file(self, path: str) -> Settings:
        return self.for_folder(os.path.dirname(path))

    def for_folder(self, folder: str) -> Settings:
        if self._everywhere is not None:
            return self._everywhere
        visited, found = [], None
        for above in folders_above(folder):
            visited.append(above)
            found = self._by_folder.get(above) or self._read_in(above)
            if found is not None:
                break
        found = found or Settings()
        self._by_folder.update(dict.fromkeys(visited, found))
        return found

    def excludes(self, folder: str) -> tuple[bool, list[Patterns]]:
        """Whether the default excludes hold in a folder, and the patterns that hold there."""
        settings, options = self.for_folder(folder), self._options
        patterns = [settings.extend_exclude]
        if options.exclude is None:
            patterns.append(settings.exclude)
        if given := [*(options.exclude or ()), *options.extend_exclude]:
            bases = {os.getcwd(), project_root(self._store, folder).folder}
            patterns += [user_patterns(base, given) for base in bases]
        by_default = options.exclude is None and settings.exclude is None
        return by_default, [each for each in patterns if each is not None]

    def _read_in(self, folder: str) -> Settings | None:
        for name in SETTINGS_FILES:
            if self._store.is_file(path := os.path.join(folder, name)):
                return self._read_named(path)
        return self._read(os.path.join(folder, "pyproject.toml"))

    def _read(self, path: str) -> Settings | None:
        text = self._store.text(path) if self._store.is_file(path) else None
        # A broken file that holds none of our settings is not ours to complain about.
        if text is None or not re.search(r"^[^#\n]*\braylint[\"']?\s*[\].=]", text, re.MULTILINE):
            return None
        table = self._own_table(self._parse(text, path))
        return None if table is None else _settings_from(table, path)

    def _read_named(self, path: str) -> Settings:
        text = self._store.text(path)
        if text is None:
            raise RaylintError(f"{path}: cannot read this settings file")
        document = self._parse(text, path)
        table = self._own_table(document)
        if table is None:
            table = {} if os.path.basename(path) == "pyproject.toml" else document
        return _settings_from(table, path)

    @staticmethod
    def _own_table(document: dict[str, Any]) -> Any:
        tools = document.get("tool")
        return tools.get("raylint") if isinstance(tools, dict) else None

    @staticmethod
    def _parse(text: str, path: str) -> dict[str, Any]:
        try:
            return parse_toml(text)
        except ValueError as error:
            raise RaylintError(f"{path}: not valid TOML: {error}") from None
