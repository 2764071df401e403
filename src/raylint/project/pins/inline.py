"""The pins that a script or notebook carries itself."""

from __future__ import annotations

import re
from collections.abc import Iterator

from raylint.errors import UnreadableFile
from raylint.knowledge.versions import Pin
from raylint.project.pins.formats import read_toml, without_comments
from raylint.project.pins.requirements import Mention, conda_requirement, installed, overridden
from raylint.project.pins.sources import pin_at
from raylint.source.document import Cell, Document, is_databricks_script, is_notebook
from raylint.source.syntax import strings_and_comments

_METADATA = r"(?m)^# /// script[ \t]*\n((?:#(?: .*)?\n)+?)# ///[ \t]*$"
_COMMAND_START = r"[ \t]*(?:[!%]|(?:pip|uv|conda|python)[\d.]*[ \t])"
_CELL_COMMAND = rf"(?m)^{_COMMAND_START}(?:.*\\\n)*.*"
_METAFLOW = r"@(?:\w+\.)?(?:pypi|conda)(?:_base)?\(([^()]*)\)"
_METAFLOW_PACKAGE = r"""["']([\w.:\[\], -]+)["']\s*:\s*["']([^"'\n]*)["']"""
_RUNTIME_PACKAGES = (
    r"""\b(?:pip|uv)["']?\]?\s*[:=]\s*(?:\{[^{}]{0,200}?["']packages["']\s*:\s*)?"""
    r"""\[((?:"[^"\n]*"|'[^'\n]*'|[^\[\]"'])*)\]"""
)
_RUNTIME_SIGNS = (b"runtime_env", b"RuntimeEnv")
_SIGNS = (b"# /// script", b"metaflow")


def inline_pins(path: str, data: bytes) -> tuple[Pin, ...]:
    """From a PEP 723 block, install commands, Metaflow's decorators or a `runtime_env`."""
    signs = (b"install", b"add") if is_notebook(path) else (b"# MAGIC", b"# Databricks")
    has_commands = any(sign in data for sign in signs)
    has_packages = any(sign in data for sign in _RUNTIME_SIGNS) and _may_list_packages(path, data)
    if not (has_commands or has_packages or any(sign in data for sign in _SIGNS)):
        return ()
    try:
        document = Document(path, data)
    except UnreadableFile:
        return ()
    pins: list[Pin] = []
    in_code: list[Pin] = []
    for original in document.cells:
        cell = Cell(original.number, "\n".join(original.lines), 0)
        pins += (pin_at(path, cell, each) for each in _declared(cell.source))
        if has_commands:
            pins = overridden(pins, (pin_at(path, cell, m) for m in _installed_by(cell)))
        code = _code_only(cell.source)
        in_code += (pin_at(path, cell, each) for each in _of_metaflow(code))
        if has_packages:
            in_code += (pin_at(path, cell, each) for each in _of_runtime_env(code))
    # Each step or job has an environment of its own, so they do not replace one another.
    return tuple(pin for pin in (*pins, *in_code) if pin.specifier)


def _may_list_packages(path: str, data: bytes) -> bool:
    """Far quicker than the search itself. A notebook's escapes would mislead it."""
    keys = (tool + rb"""["'\]\s]*[:=#]""" for tool in (b"pip", b"uv"))
    return is_notebook(path) or any(re.search(key, data) for key in keys)


def _code_only(source: str) -> str:
    """Comments and long strings are blanked, so that offsets carry over."""
    pieces, done = [], 0
    for match in strings_and_comments(source):
        if match[0].startswith(("#", '"""', "'''")):
            pieces += [source[done : match.start()], " " * len(match[0])]
            done = match.end()
    return "".join([*pieces, source[done:]])


def _of_metaflow(code: str) -> Iterator[Mention]:
    for decorator in re.finditer(_METAFLOW, code):
        for item in re.compile(_METAFLOW_PACKAGE).finditer(code, *decorator.span(1)):
            operator = "==" if item[2][:1].isdigit() else ""
            wanted = conda_requirement(item[1] + operator + item[2])
            # The other packages of one step need not be those of the step that trains.
            if wanted and wanted.package == "ray":
                yield Mention(*wanted, *item.span())


def _of_runtime_env(code: str) -> Iterator[Mention]:
    """Ray refuses another version of itself there. Other packages are not the driver's."""
    for packages in re.finditer(_RUNTIME_PACKAGES, code):
        for item in strings_and_comments(packages[1]):
            if (wanted := conda_requirement(item[0][1:-1].strip())) and wanted.package == "ray":
                start = packages.start(1)
                yield Mention(*wanted, start + item.start(), start + item.end())


def _declared(source: str) -> Iterator[Mention]:
    if block := re.search(_METADATA, source):
        toml = re.sub(r"(?m)^#", " ", block[1])
        for each in read_toml(toml):
            yield each._replace(start=each.start + block.start(1), end=each.end + block.start(1))


def _installed_by(cell: Cell) -> Iterator[Mention]:
    text = cell.source
    if cell.number is None:
        # Databricks saves a notebook as a script, with its magics behind this mark.
        marks = ("# MAGIC", "%", "!") if is_databricks_script(text) else ("# MAGIC",)
        text = "\n".join(
            line.replace("# MAGIC", " " * 7, 1) if line.startswith(marks) else " " * len(line)
            for line in cell.lines
        )
    text = without_comments(text)
    for command in re.finditer(_CELL_COMMAND, text):
        for each in installed(command[0]):
            yield each._replace(start=each.start + command.start(), end=each.end + command.start())
