"""Finds where RAY_TRAIN_V2_ENABLED is set."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from raylint.project.files import FileStore
from raylint.project.pins.formats import without_comments
from raylint.project.pins.sources import holds_pins
from raylint.source.document import Document

SWITCH = "RAY_TRAIN_V2_ENABLED"
_VALUE = r"""["']?(\d\b|(?i:true|false)\b)"""
_IN_FILE = re.compile(
    rf"""{SWITCH}["']?(?:[ \t]*(?::-|[:?]?=|:)[ \t]*|[ \t]+|\s*value:[ \t]*){_VALUE}"""
)
_IN_CODE = re.compile(
    rf"""(?:["']{SWITCH}["']\s*(?:\]\s*=|:)|[(,]\s*{SWITCH}\s*="""
    rf"""|(?:setdefault|putenv|setenv)\(\s*["']{SWITCH}["']\s*,"""
    rf"""|%(?:set_)?env[ \t]+{SWITCH}[ \t=])\s*(?:str\()?{_VALUE}"""
)
_DOCSTRING = re.compile(r'""".*?"""|\'\'\'.*?\'\'\'', re.DOTALL)
_LAUNCH_FILES = (".env", ".envrc", ".sh", ".sbatch", ".slurm", "Makefile")


def switch_in_code(document: Document) -> bool | None:
    sources = (_DOCSTRING.sub("", without_comments(cell.source)) for cell in document.cells)
    return _agreed(value for source in sources for value in _IN_CODE.findall(source))


def switch_in_files(store: FileStore, paths: Iterable[str]) -> bool | None:
    texts = (text for path in paths if SWITCH in (text := store.text(path) or ""))
    return _agreed(value for text in texts for value in _IN_FILE.findall(without_comments(text)))


def switch_in_folder(store: FileStore, folder: str) -> bool | None:
    names = (n for n in store.listing(folder).files if n.endswith(_LAUNCH_FILES) or holds_pins(n))
    return switch_in_files(store, (os.path.join(folder, name) for name in names))


def _agreed(values: Iterable[str]) -> bool | None:
    meanings = {value.lower() in ("1", "true") for value in values}
    return meanings.pop() if len(meanings) == 1 else None
