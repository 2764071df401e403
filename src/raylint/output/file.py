"""`--output-file`."""

from __future__ import annotations

import os

from raylint.errors import RaylintError
from raylint.project.files import SOURCE_SUFFIXES


def refuse_source(path: str) -> None:
    """`raylint -o train.py` is a slip that would cost the script."""
    if any(each.endswith(SOURCE_SUFFIXES) for each in (path, os.path.realpath(path))):
        raise RaylintError(f"{path}: --output-file does not write over a script or a notebook")


def write_report(path: str, report: bytes) -> None:
    try:
        os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
        with open(path, "wb") as file:
            file.write(report)
    except OSError as error:
        raise RaylintError(f"{path}: cannot write the output: {error.strerror}") from None
