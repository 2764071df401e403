"""Reads the code cells of a notebook, and rewrites one cell's source and nothing else."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from raylint.errors import UnreadableFile
from raylint.source.encoding import Replacement

_SPACE = re.compile(r"[ \t\r\n]*")
_STRING = re.compile(r'"((?:[^"\\]+|\\.)*)"')
_ESCAPED_LINE = re.compile(r"(?:[^\\]+|\\[^n])*(?:\\n)?")
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_DECODER = json.JSONDecoder()


def code_cells(text: str) -> dict[int, str]:
    """The source of each Python cell, by its number among all cells, counted from 1."""
    try:
        notebook = json.loads(text)
    except json.JSONDecodeError as error:
        reason = f"it is not valid JSON ({error.msg}, line {error.lineno})"
        raise UnreadableFile(reason) from None
    except (RecursionError, ValueError):
        raise UnreadableFile("its JSON is nested too deeply, or holds too long a number") from None
    if not isinstance(notebook, dict) or not isinstance(notebook.get("cells"), list):
        raise UnreadableFile("it is not a notebook in format 4: it has no list of cells")
    if not _has_python_kernel(notebook):
        return {}
    return {
        number: _source_of(cell, number)
        for number, cell in enumerate(notebook["cells"], 1)
        if isinstance(cell, dict) and cell.get("cell_type") == "code"
        if _text_at(cell, "metadata", "vscode", "languageId") in ("", "python")
    }


def _has_python_kernel(notebook: Any) -> bool:
    language = (
        _text_at(notebook, "metadata", "kernelspec", "language")
        or _text_at(notebook, "metadata", "language_info", "name")
        or _text_at(notebook, "metadata", "application/vnd.databricks.v1+notebook", "language")
    )
    return not language or "python" in language.lower()


def _text_at(value: Any, *keys: str) -> str:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""


def _source_of(cell: dict[str, Any], number: int) -> str:
    source = cell.get("source", "")
    if isinstance(source, str):
        return source
    if isinstance(source, list) and all(isinstance(piece, str) for piece in source):
        return "".join(source)
    raise UnreadableFile(f"the source of cell {number} is not text")


def source_replacements(text: str, sources: Mapping[int, str]) -> list[Replacement]:
    """The changes to a notebook's JSON that give the numbered cells these sources."""
    escapes_all = text.isascii() and bool(re.search(r"\\u(?!00[0-7])", text))
    replacements = []
    for number, (start, end) in source_extents(text).items():
        if number in sources:
            new = _rewritten(text[start:end], sources[number], escapes_all)
            replacements.append(Replacement(start, end, new))
    return replacements


def source_extents(text: str) -> dict[int, tuple[int, int]]:
    """Where each cell's source stands in the JSON; the cell itself, if it has none."""
    cells_start, _ = _member(text, _skip_space(text, 0), "cells")
    extents = {}
    for number, (_, start, end) in enumerate(_children(text, cells_start), 1):
        members = _children(text, start) if text[start] == "{" else ()
        sources = [(first, last) for key, first, last in members if key == "source"]
        extents[number] = sources[-1] if sources else (start, end)
    return extents


def spelling_of(text: str, extent: tuple[int, int], start: int, end: int) -> tuple[int, int]:
    """Where the JSON spells `source[start:end]`, for the source that stands at `extent`."""
    characters = [
        character.span()
        for string in _STRING.finditer(text, *extent)
        for character in _CHARACTER.finditer(text, *string.span(1))
    ] or [(extent[0], extent[0])]
    first = characters[start][0] if start < len(characters) else characters[-1][1]
    return first, characters[min(end, len(characters)) - 1][1] if end > start else first


def _skip_space(text: str, offset: int) -> int:
    match = _SPACE.match(text, offset)
    return match.end() if match else offset


def _children(text: str, start: int) -> Iterator[tuple[str | None, int, int]]:
    """The key and extent of each value in the JSON object or array that opens at `start`."""
    offset = _skip_space(text, start + 1)
    while text[offset] not in "]}":
        key = None
        if text[start] == "{":
            key, offset = _DECODER.raw_decode(text, offset)
            offset = _skip_space(text, _skip_space(text, offset) + 1)
        _, end = _DECODER.raw_decode(text, offset)
        yield key, offset, end
        offset = _skip_space(text, end)
        if text[offset] == ",":
            offset = _skip_space(text, offset + 1)


def _member(text: str, start: int, name: str) -> tuple[int, int]:
    # Of repeated keys the last counts, as in json.loads.
    return [(begin, end) for key, begin, end in _children(text, start) if key == name][-1]


def _rewritten(old: str, source: str, escapes_all: bool) -> str:
    """`source` as JSON in the layout of `old`. Lines that stay keep their own escapes."""
    strings = list(_STRING.finditer(old))
    spelling = {
        json.loads(f'"{line}"'): line
        for string in strings
        for line in _ESCAPED_LINE.findall(string[1])
    }
    lines = [
        spelling.get(line) or json.dumps(line, ensure_ascii=escapes_all)[1:-1]
        for line in _LINE.findall(source)
    ]
    opening, closing = old[: strings[0].start()], old[strings[-1].end() :]
    if len(strings) > 1:
        separator = old[strings[0].end() : strings[1].start()]
    elif opening and "\n" not in json.loads(strings[0][0]).rstrip("\n"):
        separator = "," + opening[1:]
    else:
        return f'{opening}"{"".join(lines)}"{closing}'
    return opening + separator.join(f'"{line}"' for line in lines) + closing
