"""What is known of a string or path, and of the temporary folder that it lies in."""

from __future__ import annotations

from collections.abc import Iterator

from raylint.analysis.trace.tags import Slot
from raylint.analysis.trace.values import NONE, Const, Obj, Text, Value, fixed, made_by, options_of
from raylint.knowledge.checkpoints import SPECIAL_FOLDERS
from raylint.knowledge.libraries.python import PATH_RESOLVERS, TEMPORARY_DIRECTORY

_ABSOLUTE_FOLDERS = (*SPECIAL_FOLDERS, *PATH_RESOLVERS, TEMPORARY_DIRECTORY, "tempfile.mkdtemp")


def leading_text(value: Value) -> str:
    """What a string or path is known to start with."""
    first = value.parts[0] if type(value) is Text and value.parts else value
    return first.value if type(first) is Const and type(first.value) is str else ""


def known_text(value: Value | None) -> str | None:
    """The whole of a string or path, if it is known."""
    if value is None or (type(value) is Text and len(value.parts) != 1):
        return None
    text = fixed(value.parts[0] if type(value) is Text else value)
    return text if type(text) is str else None


def start_of(path: Value) -> Value:
    return path.parts[0] if type(path) is Text and path.parts else path


def is_absolute_folder(piece: Value) -> bool:
    return made_by(piece, *_ABSOLUTE_FOLDERS) is not None


def folder_of(checkpoint: Value) -> Value | None:
    """The local folder that a checkpoint was made from."""
    return checkpoint.slots.get(Slot.FOLDER) if type(checkpoint) is Obj else None


def temporary_directories(path: Value | None) -> Iterator[Obj]:
    """The `TemporaryDirectory` that the path lies in, unless it was told not to delete."""
    for option in options_of(path):
        for start in options_of(start_of(option)):
            making = made_by(start, TEMPORARY_DIRECTORY)
            deletes = making and fixed(making.args.get("delete") or NONE, False) is not False
            if deletes and type(start) is Obj:
                yield start


def closer_of(directory: Obj) -> Obj:
    """What `with` closes in order to delete the directory: itself, or its `ExitStack`."""
    stack = directory.slots.get(Slot.ENTERED)
    return stack if type(stack) is Obj else directory
