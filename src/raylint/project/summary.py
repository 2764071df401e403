"""The first gate: what a search of a file's text says about it, with no parsing."""

from __future__ import annotations

import re
from typing import NamedTuple

from raylint.errors import UnreadableFile
from raylint.knowledge.gate import RAY_LIBRARIES
from raylint.knowledge.libraries import ALWAYS_OUTSIDE
from raylint.project.files import FileStore
from raylint.source.document import Document, is_notebook
from raylint.source.encoding import decode_leniently

WORD = re.compile(r"[^\W\d]\w*")
_LIBRARIES = "|".join(RAY_LIBRARIES)
# Each pattern starts with a literal, so that the search can skip ahead to it.
_RAY_ATTRIBUTE = re.compile(rf"ray(?<!\wray)[\s\\]*\.[\s\\]*(?:{_LIBRARIES})\b")
_IMPORT = re.compile(r"import(?<![\w.]import)\b[ \t]*(\([^()]*\)|(?:[^\n;#\\]+|\\\n)*)")
_FROM = re.compile(r"(?:^|[;:])[ \t]*from[ \t]*([\w. \t]*?)[\s\\]*\Z")
_LONGEST_FROM_CLAUSE = 300


class Summary(NamedTuple):
    uses_ray: bool = False
    has_dataclass: bool = False
    imported: str = ""
    """Every word of its imports that may name a module of the project, joined by spaces."""


def code_of(store: FileStore, path: str) -> str:
    """A file's text, for searching. A notebook's is its code, or all of it if it is broken."""
    data = store.read(path)
    if is_notebook(path):
        try:
            cells = Document(path, data).cells
            return "\n".join(cell.source for cell in cells).replace("\r\n", "\n")
        except UnreadableFile:
            return decode_leniently(data).replace("\\n", "\n")
    return decode_leniently(data)


def summarise(store: FileStore, path: str) -> Summary:
    try:
        text = code_of(store, path)
    except OSError:
        # Nothing says that it can be passed over, so the attempt to analyse it reports the cause.
        return Summary(uses_ray=True)
    words: set[str] = set()
    imports_ray = uses_ray = False
    for match in _IMPORT.finditer(text):
        names = WORD.findall(match[1])
        package = _from_clause(text, match.start())
        if package is None:
            imports_ray = imports_ray or "ray" in names
            if alias := re.search(r"\bray\s+as\s+(\w+)", match[1]):
                uses_ray |= bool(re.search(rf"\b{alias[1]}\.(?:{_LIBRARIES})\b", text))
            words.update(names)
        elif package == "ray":
            uses_ray = uses_ray or "*" in match[1] or not set(RAY_LIBRARIES).isdisjoint(names)
        elif package.partition(".")[0] in ALWAYS_OUTSIDE:
            uses_ray = uses_ray or bool(_RAY_ATTRIBUTE.match(package))
        else:
            words.update(names, WORD.findall(package))
            if package.startswith("."):
                words.add(".")
    uses_ray = uses_ray or (imports_ray and bool(_RAY_ATTRIBUTE.search(text)))
    return Summary(uses_ray, "dataclass" in text, " ".join(sorted(words - ALWAYS_OUTSIDE)))


def _from_clause(text: str, import_at: int) -> str | None:
    earliest = max(import_at - _LONGEST_FROM_CLAUSE, 0)
    line_start = text.rfind("\n", earliest, import_at) + 1 or earliest
    if text[line_start - 2 : line_start] == "\\\n":
        line_start = text.rfind("\n", earliest, line_start - 1) + 1 or earliest
    match = _FROM.search(text[line_start:import_at])
    return "".join(match[1].split()) if match else None
