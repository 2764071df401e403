"""Finds where RAY_TRAIN_V2_ENABLED is set."""

from __future__ import annotations

import codecs
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import takewhile

from raylint.errors import UnreadableFile
from raylint.project.files import FileStore
from raylint.project.imports import ImportResolver
from raylint.project.pins.formats import without_comments
from raylint.project.pins.sources import holds_pins
from raylint.project.roots import folders_above, is_package
from raylint.source.document import Document

SWITCH = "RAY_TRAIN_V2_ENABLED"
_VALUE = r"""["']?(\d\b|(?i:true|false)\b)"""
_IN_FILE = rf"""{SWITCH}["']?(?:[ \t]*(?::-|[:?]?=|:)[ \t]*|[ \t]+|\s*value:[ \t]*){_VALUE}"""
_IN_CODE = (
    rf"""(?:["']{SWITCH}["']\s*(?:\]\s*=|:)|[(,]\s*{SWITCH}\s*="""
    rf"""|(?:setdefault|putenv|setenv)\(\s*["']{SWITCH}["']\s*,"""
    rf"""|%(?:set_)?env[ \t]+{SWITCH}[ \t=])\s*(?:str\()?{_VALUE}"""
)
_DOCSTRING = r'(?s)""".*?"""|\'\'\'.*?\'\'\''
_IMPORT = re.compile(rb"\n(?:from +(\w[\w.]*) +)?import +\(?\s*(\w[\w.]*)?")
# Importing Tune imports Train.
_LOADS_TRAIN = (
    r"(?m)^(?:(?:from|import) +ray\.(?:train|tune)\b|import +[\w., ]*, *ray\.(?:train|tune)\b"
    r"|from +ray +import +(?:\([^()]*?|[\w, ]*?)\b(?:train|tune)\b)"
)
_STARTS_ANOTHER_DRIVER = r"\.remote\b|\bsubmit_job\b"
_LAUNCH_FILES = (".env", ".envrc", ".sh", ".sbatch", ".slurm", "Makefile")


class CodeSwitches:
    """What each file sets, itself or through modules that it loads, before Ray Train reads it."""

    def __init__(self, store: FileStore) -> None:
        self._store = store
        self._imports = ImportResolver(store.is_file, store.is_folder)
        self._in_module = cache(self._read)
        self._in_package = cache(self._read_packages)

    def for_file(self, path: str, data: bytes, roots: Sequence[str]) -> bool | None:
        if (own := _in_code(path, data)) is not None:
            earlier = data[: data.index(SWITCH.encode())]
            return None if self._loads_train(path, earlier, roots) else own
        modules = self._modules(path, data, roots)
        return only([self._in_package(os.path.dirname(path)), *map(self._in_module, modules)])

    def _loads_train(self, path: str, data: bytes, roots: Sequence[str]) -> bool:
        """Whether a module of the project that this code imports does, and sets nothing first."""
        pending, seen = self._modules(path, data, roots), {path}
        for module in (each for each in pending if each not in seen):
            seen.add(module)
            text = self._store.text(module) or ""
            if SWITCH in text:
                return False
            if re.search(_LOADS_TRAIN, _code_in(text)):
                return True
            pending += self._modules(module, text.encode(errors="replace"), roots)
        return False

    def _modules(self, path: str, data: bytes, roots: Sequence[str]) -> list[str]:
        modules = []
        for name in _imported_before_train(data):
            first, *rest = name.split(".")
            location = next(iter(self._imports.top_level(first, path, roots)), None)
            while location is not None:
                modules += [location.path] if location.path else []
                location = self._imports.within(location.folders, rest.pop(0)) if rest else None
        return modules

    def _read_packages(self, folder: str) -> bool | None:
        packages = takewhile(partial(is_package, self._store), folders_above(folder))
        return only(self._in_module(os.path.join(each, "__init__.py")) for each in packages)

    def _read(self, path: str) -> bool | None:
        try:
            return _in_code(path, self._store.read(path))
        except OSError:
            return None


def _imported_before_train(data: bytes) -> Iterator[str]:
    for match in _IMPORT.finditer(b"\n" + data.removeprefix(codecs.BOM_UTF8)):
        name = b".".join(filter(None, match.groups())).decode()
        first = name.partition(".")[0]
        if name.startswith(("ray.train", "ray.tune")):
            return
        if first != "ray" and first not in sys.stdlib_module_names:
            yield name


def _in_code(path: str, data: bytes) -> bool | None:
    if SWITCH.encode() not in data:
        return None
    try:
        document = Document(path, data)
    except UnreadableFile:
        return None
    code = "\n".join(_code_in("\n".join(cell.lines)) for cell in document.cells)
    # Ray reads the variable as `ray.train` is first imported.
    loaded = re.search(_LOADS_TRAIN, code)
    if loaded and not re.search(_STARTS_ANOTHER_DRIVER, code):
        code = code[: loaded.start()]
    elif loaded:
        # What is later put in a `runtime_env` still reaches a trainer in a task or a submitted job.
        later = re.findall(rf"""["']{SWITCH}["']\s*:.*""", code[loaded.start() :])
        code = "\n".join([code[: loaded.start()], *later])
    return _agreed(re.findall(_IN_CODE, code))


def _code_in(source: str) -> str:
    return re.sub(_DOCSTRING, "", without_comments(source))


def switch_in_files(store: FileStore, paths: Iterable[str]) -> bool | None:
    texts = (text for path in paths if SWITCH in (text := store.text(path) or ""))
    return _agreed(
        value for text in texts for value in re.findall(_IN_FILE, without_comments(text))
    )


def switch_in_folder(store: FileStore, folder: str) -> bool | None:
    names = (n for n in store.listing(folder).files if n.endswith(_LAUNCH_FILES) or holds_pins(n))
    return switch_in_files(store, (os.path.join(folder, name) for name in names))


def _agreed(values: Iterable[str]) -> bool | None:
    return only({value.lower() in ("1", "true") for value in values})


def only(switches: Iterable[bool | None]) -> bool | None:
    """What those that say anything agree on."""
    said = set(switches) - {None}
    return said.pop() if len(said) == 1 else None
