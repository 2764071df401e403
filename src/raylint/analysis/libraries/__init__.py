"""What calls into each library do, as far as the rules care.

Its models are in the file or folder that is named like its record in `knowledge/libraries/`.
"""

from __future__ import annotations

import importlib
import os


def register_all(folder: str = os.path.dirname(__file__), package: str = __name__) -> None:
    """Imports each file of models, which registers them."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.is_dir() and entry.name.isalpha():
            register_all(entry.path, f"{package}.{entry.name}")
        elif entry.name.endswith(".py") and entry.name != "__init__.py":
            importlib.import_module(f"{package}.{entry.name[:-3]}")
