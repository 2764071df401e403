"""Turns a notebook cell into plain Python of the same length, so that offsets carry over."""

from __future__ import annotations

import re

from raylint.source.syntax import is_newer_python, is_valid_python

_PYTHON_CELL_MAGICS = {"time", "timeit", "capture", "python", "prun", "memit", "debug"}
# Colab lets a comment, such as a form's title, stand above a cell magic.
_CELL_MAGIC = re.compile(r"(?:\s*#[^\r\n]*(?=[\r\n]))*\s*%%(\w+|!)")
# Databricks switches a cell's language with a single percent sign.
_LANGUAGE_MAGIC = re.compile(r"\s*%(sql|md|md-sandbox|sh|scala|r|fs)\s*[\r\n]")
_MAGIC_LINE = re.compile(
    r"[ \t]*(?:[\w(][\w.,:()\[\]'\" \t]*=[ \t]*)?(?P<magic>[%!?].*)"
    r"|[ \t]*(?P<help>[\w.*]+\?\??[ \t]*)"
    r"|(?P<automagic>(?:pip|conda|cd|ls)[ \t]+[-\w./~\"'].*)"
)
_TIMED_STATEMENT = re.compile(r"%time[ \t]+(?=[^\W\d])(?!(?:for|while|with|if|try)\b)")
_IMPORTS_RAY = re.compile(r"^[ \t]*(?:from|import) ray\b", re.MULTILINE)
_DATABRICKS_CELL = re.compile(r"(?<=[\r\n])(?=# COMMAND -{10})")
_FIRST_INDENT = re.compile(r"(?:[ \t]*[\r\n])*([ \t]*)")
_LINES = re.compile(r"([^\r\n]*)(\r\n|\r|\n|$)")
_TOKEN = re.compile(r"""#.*|\"\"\"|'''|"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|[\[\](){}]""")


def as_python(source: str) -> str:
    """The cell with IPython's own syntax masked, or a blank if the rest is not Python."""
    if _is_handed_to_a_magic(source):
        return _blank(source)
    if is_valid_python(source):
        return source
    masked = _mask_magics(_dedented(source))
    return masked if is_valid_python(masked) or is_newer_python(masked) else _blank(source)


def databricks_as_python(script: str) -> str:
    """A notebook that Databricks saved as a script, in which a magic may stand bare."""
    if is_valid_python(script):
        return script
    cells = _DATABRICKS_CELL.split(script)
    return "".join(
        _blank(cell) if _is_handed_to_a_magic(_after_first_line(cell)) else _mask_magics(cell)
        for cell in cells
    )


def _after_first_line(source: str) -> str:
    return re.sub(r"[^\r\n]*", "", source, count=1)


def shared_indent(source: str) -> str:
    """That of the first line, which IPython takes off every line that has it."""
    match = _FIRST_INDENT.match(source)
    return match[1] if match else ""


def _dedented(source: str) -> str:
    """The indent goes to the end of its line, so that each line keeps its length."""
    if not (indent := shared_indent(source)):
        return source
    return re.sub(rf"(?<![^\r\n])({indent})([^\r\n]*?)(\\?)(?![^\r\n])", r"\2\1\3", source)


def _is_handed_to_a_magic(source: str) -> bool:
    magic = _CELL_MAGIC.match(source)
    return bool((magic and magic[1] not in _PYTHON_CELL_MAGICS) or _LANGUAGE_MAGIC.match(source))


def is_meant_as_python(source: str) -> bool:
    """A cell for another magic counts if it imports Ray, as one for `%%writefile` may."""
    if _is_handed_to_a_magic(source):
        return _IMPORTS_RAY.search(source) is not None
    return bool(source.strip())


def is_used_under_mask(name: str, source: str, masked: str) -> bool:
    """Whether a magic, or a cell that was skipped, seems to read the variable."""
    uses = re.finditer(rf"(?<![\w./-]){re.escape(name)}(?=[.,()\[\]}}])", source)
    return any(not masked.startswith(name, use.start()) for use in uses)


def _blank(source: str) -> str:
    return re.sub(r"[^\r\n]", " ", source)


def _mask_magics(source: str) -> str:
    pieces = []
    statement = _OpenStatement()
    in_magic = False
    for line, ending in _LINES.findall(source):
        match = None if statement.is_open else _MAGIC_LINE.fullmatch(line)
        if in_magic:
            masked = _blank(line)
        elif match and match.lastgroup:
            start = match.start(match.lastgroup)
            # `_` stands for a value that is not known, as a statement or on the right of `=`.
            timed = _TIMED_STATEMENT.match(line, start)
            if timed and not line.endswith("\\"):
                lead = "" if line[:start].strip() else "_;"
                masked = line[:start] + lead.ljust(len(timed[0])) + line[timed.end() :]
                statement.feed(masked)
            else:
                masked = line[:start] + "_".ljust(len(line) - start)
        else:
            masked = line
            statement.feed(line)
        in_magic = (in_magic or match is not None) and line.endswith("\\")
        pieces += [masked, ending]
    return "".join(pieces)


class _OpenStatement:
    """Tracks brackets and long strings: inside them, a leading `%` is Python's own."""

    def __init__(self) -> None:
        self._depth = 0
        self._quote = ""
        self._continued = False

    @property
    def is_open(self) -> bool:
        return self._depth > 0 or bool(self._quote) or self._continued

    def feed(self, line: str) -> None:
        self._continued = line.endswith("\\")
        offset = 0
        while True:
            if self._quote:
                end = line.find(self._quote, offset)
                if end < 0:
                    return
                offset, self._quote = end + 3, ""
            token = _TOKEN.search(line, offset)
            if token is None:
                return
            offset = token.end()
            if token[0] in ('"""', "'''"):
                self._quote = token[0]
            elif token[0] in "([{":
                self._depth += 1
            elif token[0] in ")]}":
                self._depth -= 1
