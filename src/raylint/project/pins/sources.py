"""Finds the pin files of a folder, and says which of them describe one environment."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import NamedTuple

from raylint.findings import Span
from raylint.knowledge.versions import Pin
from raylint.project.files import FileStore
from raylint.project.pins import formats
from raylint.project.pins.ranges import admitted
from raylint.project.pins.requirements import Mention
from raylint.source.document import Cell


class Kind(IntEnum):
    """In order of authority."""

    LOCK = 0
    REQUIREMENTS = 1
    PYPROJECT = 2
    SETUP = 3
    CONDA = 4
    IMAGE = 5
    INTERPRETER = 6


class Source(NamedTuple):
    """Pins that are installed together: a file's, or those of one of its extras."""

    kind: Kind
    path: str
    pins: tuple[Pin, ...]
    is_main: bool
    """True for what every environment of the folder has, unlike `requirements-docs.txt`."""
    admits_any_ray: bool = False
    """True if it asks for Ray and names no version."""

    @property
    def ray(self) -> list[Pin]:
        return [pin for pin in self.pins if pin.package == "ray"]


Reader = Callable[[str], Iterable[Mention]]

_MAIN_FILES: dict[str, tuple[Kind, Reader]] = {
    **dict.fromkeys(
        ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "Pipfile.lock"),
        (Kind.LOCK, formats.read_lock),
    ),
    **dict.fromkeys(("pixi.lock", "conda-lock.yml"), (Kind.LOCK, formats.read_lock)),
    **dict.fromkeys(("pyproject.toml", "Pipfile"), (Kind.PYPROJECT, formats.read_toml)),
    **dict.fromkeys(("environment.yml", "environment.yaml"), (Kind.CONDA, formats.read_conda)),
    **dict.fromkeys(("Dockerfile", "Containerfile"), (Kind.IMAGE, formats.read_dockerfile)),
    "requirements.lock": (Kind.LOCK, formats.read_requirements),
    "requirements.txt": (Kind.REQUIREMENTS, formats.read_requirements),
    "setup.py": (Kind.SETUP, formats.read_setup_py),
    "setup.cfg": (Kind.SETUP, formats.read_setup_cfg),
    ".python-version": (Kind.INTERPRETER, formats.read_python_version),
}
_REQUIREMENTS = re.compile(r".*requirements.*\.(?:txt|in)", re.IGNORECASE)
_DOCKERFILE = re.compile(r"(?:.*\.)?(?:docker|container)file(?:[._-].*)?", re.IGNORECASE)
_NAMED_LOCK = re.compile(r"pylock\.[^.]+\.toml")
_YAML = (".yml", ".yaml")
_OTHER_TEXT = (".md", ".rst", ".dockerignore")
_TOOL_SETTINGS = re.compile(r"[/\\]\.(?:[^/\\]*$|github[/\\]workflows|circleci)")
_MAY_PIN = re.compile(r"ray[-a-z]{0,8}(?::\d|-\d|\[| *[=<>~]| \d|\W+tag:)|- +\W?-r")
_CONDA_FILE = re.compile(r"^dependencies[ \t]*:", re.MULTILINE)
_INCLUDE = re.compile(
    r"""^[ \t]*(?:-[ \t]+["']?)?(?:-[rc]|--requirement|--constraint)[ \t=]*(?:file:)?([^\s"']+)""",
    re.MULTILINE,
)


def sources_in(store: FileStore, folder: str) -> list[Source]:
    """The folder's pins, those with most authority first."""
    listing = store.listing(folder)
    paths = [os.path.join(folder, name) for name in listing.files if holds_pins(name)]
    if "requirements" in listing.folders:
        inner = os.path.join(folder, "requirements")
        names = store.listing(inner).files
        paths += [os.path.join(inner, name) for name in names if name.endswith(".txt")]
    sources = [source for path in sorted(paths) for source in _read(store, path)]
    return sorted(sources, key=lambda source: (source.kind, not source.is_main))


def holds_pins(name: str) -> bool:
    if name.endswith(".py"):
        return name == "setup.py"
    if name in _MAIN_FILES or name.endswith(_YAML) or _REQUIREMENTS.fullmatch(name):
        return True
    if _NAMED_LOCK.fullmatch(name):
        return True
    return bool(_DOCKERFILE.fullmatch(name)) and not name.endswith(_OTHER_TEXT)


def _read(store: FileStore, path: str) -> list[Source]:
    text = store.text(path) or ""
    name = os.path.basename(path)
    if name in _MAIN_FILES:
        kind, reader = _MAIN_FILES[name]
    elif name.endswith(_YAML):
        if _TOOL_SETTINGS.search(path) or not _MAY_PIN.search(text):
            return []
        is_conda = bool(_CONDA_FILE.search(text))
        kind = Kind.CONDA if is_conda else Kind.IMAGE
        reader = formats.read_conda if is_conda else formats.read_deployment
    elif _NAMED_LOCK.fullmatch(name):
        kind, reader = Kind.LOCK, formats.read_lock
    elif _DOCKERFILE.fullmatch(name):
        kind, reader = Kind.IMAGE, formats.read_dockerfile
    else:
        kind, reader = Kind.REQUIREMENTS, formats.read_requirements
    if reader not in (formats.read_lock, formats.read_toml):
        text = formats.without_comments(text)
    cell = Cell(None, text, 0)
    may_include = reader in (formats.read_requirements, formats.read_conda)
    groups = {"": _included(store, path, text) if may_include else []}
    for mention in reader(text):
        groups.setdefault(mention.group, []).append(pin_at(path, cell, mention))
    return [
        Source(
            kind,
            path,
            tuple(pin for pin in pins if pin.specifier),
            is_main=name in _MAIN_FILES and not group,
            admits_any_ray=name in _MAIN_FILES
            and group != "keywords"
            and any(not pin.specifier for pin in pins),
        )
        for group, pins in groups.items()
        if pins
    ]


def _included(store: FileStore, path: str, text: str) -> list[Pin]:
    """The pins of the files that `-r` and `-c` name, and that those name in turn."""
    pins: list[Pin] = []
    seen, pending = {os.path.realpath(path)}, [(path, text)]
    while pending:
        includer, text = pending.pop()
        for name in _INCLUDE.findall(text.replace("\0", "")):
            path = os.path.normpath(os.path.join(os.path.dirname(includer), name))
            if store.is_file(path) and (real := os.path.realpath(path)) not in seen:
                seen.add(real)
                cell = Cell(None, formats.without_comments(store.text(path) or ""), 0)
                pins += (pin_at(path, cell, m) for m in formats.read_requirements(cell.source))
                pending.append((path, cell.source))
    return pins


def pin_at(path: str, cell: Cell, mention: Mention) -> Pin:
    span = Span(path, cell.number, cell.position(mention.start), cell.position(mention.end))
    return Pin(mention.package, mention.specifier, span)


def environment_of(chosen: Source | None, beside: Iterable[Source]) -> tuple[Pin, ...]:
    """The pins of `chosen`, and those beside it that hold wherever it is installed."""
    pins = [*chosen.pins] if chosen else []
    for source in beside:
        pins += _shared_with(chosen, source) if source.is_main else ()
    return tuple(dict.fromkeys(pins))


def _shared_with(chosen: Source | None, main: Source) -> Iterable[Pin]:
    if chosen is not None and main.ray and not admitted([*chosen.ray, *main.ray]):
        return ()
    # A file such as `requirements-gpu.txt`, or an image without Ray, may be for another purpose.
    is_apart = chosen is not None and os.path.basename(chosen.path) not in _MAIN_FILES
    is_other_setup = main.kind in (Kind.CONDA, Kind.IMAGE) and not main.ray
    if is_apart and is_other_setup:
        return ()
    return (pin for pin in main.pins if pin.package == "python" or not (is_apart or is_other_setup))
