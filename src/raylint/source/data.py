"""YAML, JSON and TOML as plain data with positions. Nothing in a file is run or constructed."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, NamedTuple

from raylint.errors import UnreadableFile
from raylint.findings import Span
from raylint.source.document import Cell
from raylint.source.encoding import decode_leniently

MAX_BYTES = 250_000
MAX_VALUES = 10_000
"""With each alias counted as all that it stands for."""
MAX_DEPTH = 40
OPAQUE = ...
"""The value of what only the program can interpret: a custom tag, a date, a placeholder."""

_TEMPLATE = re.compile(r"\{\{|\{%")


class Datum(NamedTuple):
    value: Any
    """A dict or list of data, a string, a number, a bool, None or OPAQUE."""
    span: Span
    """An entry's starts at its key, and none is longer than a line."""

    def get(self, *keys: str) -> Datum | None:
        """What lies under the keys, one inside the other."""
        found = self.value.get(keys[0]) if type(self.value) is dict else None
        return found.get(*keys[1:]) if found is not None and keys[1:] else found

    @property
    def entries(self) -> dict[Hashable, Datum]:
        return self.value if type(self.value) is dict else {}

    @property
    def items(self) -> list[Datum]:
        return self.value if type(self.value) is list else []


class Places:
    """Makes the spans of one file, and holds it to the limits."""

    def __init__(self, path: str, text: str) -> None:
        self.text = text
        self._path, self._cell, self._count = path, Cell(None, text, 0), 0

    def span(self, start: int, end: int) -> Span:
        line_end = self.text.find("\n", start, end)
        end = end if line_end < 0 else line_end
        return Span(self._path, None, self._cell.position(start), self._cell.position(end))

    def count(self, depth: int) -> None:
        self._count += 1
        if depth > MAX_DEPTH:
            raise UnreadableFile(f"it is nested more than {MAX_DEPTH} deep")
        if self._count > MAX_VALUES:
            raise UnreadableFile(f"it holds, or expands to, more than {MAX_VALUES:,} values")


@lru_cache(maxsize=32)
def read_data(path: str, data: bytes, language: str) -> list[Datum]:
    """The documents of a "YAML" or "JSON" file. Raises UnreadableFile."""
    if language == "JSON":
        return parsed_with(json.loads, path, data, language)
    from raylint.source.yaml_data import yaml_documents

    return _checked(path, data, language, yaml_documents)


def parsed_with(parse: Callable[[str], Any], path: str, data: bytes, language: str) -> list[Datum]:
    """For a parser that gives no positions: each key is then looked for in the text."""

    def documents(places: Places) -> list[Datum]:
        return [_Locator(places, language).located(parse(places.text), 0, len(places.text), 0)]

    return _checked(path, data, language, documents)


def _checked(
    path: str, data: bytes, language: str, documents: Callable[[Places], list[Datum]]
) -> list[Datum]:
    if len(data) > MAX_BYTES:
        raise UnreadableFile(f"it is larger than {MAX_BYTES // 1000} kB")
    text = decode_leniently(data)
    try:
        return documents(Places(path, text))
    except RecursionError:
        raise UnreadableFile(f"it is nested more than {MAX_DEPTH} deep") from None
    except ValueError as error:
        if _TEMPLATE.search(text):
            raise UnreadableFile("it is a template") from None
        raise UnreadableFile(f"it is not valid {language}: {error}") from None


class _Locator:
    def __init__(self, places: Places, language: str) -> None:
        self._places, self._is_json = places, language == "JSON"
        self._cursor = 0

    def located(self, value: Any, start: int, end: int, depth: int) -> Datum:
        self._places.count(depth)
        if type(value) is dict:
            value = {
                key: self.located(item, *self._find(key, start), depth + 1)
                for key, item in value.items()
            }
        elif type(value) is list:
            value = [self.located(item, start, end, depth + 1) for item in value]
        elif not isinstance(value, str | int | float | None):
            value = OPAQUE
        return Datum(value, self._places.span(start, end))

    def _find(self, key: str, parent: int) -> tuple[int, int]:
        """JSON's keys come in the order of the text. TOML's tables need not."""
        text, name = self._places.text, re.escape(key)
        if self._is_json:
            pattern, start = rf'("{name}")\s*:', self._cursor
        else:
            pattern = rf"""(?m)^(?:[^#\n]*?[\s.,\[{{])??(["']?{name}["']?)[ \t]*[=.\]]"""
            start = text.rfind("\n", 0, parent) + 1
        match = re.compile(pattern).search(text, start)
        if match is None:
            return parent, parent
        self._cursor = match.end()
        return match.span(1)
