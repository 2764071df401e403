"""Results kept between runs, as JSON: a cache folder can arrive in someone else's checkout.

Whatever goes wrong here, the only effect is that work is done again.
"""

from __future__ import annotations

import contextlib
import json
import os
import sys
from functools import cache
from typing import Any

from raylint.project.files import digest_of
from raylint.project.roots import Root
from raylint.project.settings import Options

CACHE_FOLDER = ".raylint_cache"
_CACHEDIR_TAG = "Signature: 8a477f597d28d172789f06886806bc55\n"


@cache
def _code_digest() -> str:
    """Changes with raylint's own code and data, and with the Python that parses for it."""
    home = os.path.dirname(os.path.dirname(__file__))
    pieces = [sys.version.encode()]
    for folder, subfolders, names in os.walk(home):
        subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
        for name in sorted(names):
            with open(os.path.join(folder, name), "rb", buffering=0) as file:
                pieces.append(file.readall())
    return digest_of(b"\0".join(pieces))


class Cache:
    def __init__(self, root: Root, options: Options) -> None:
        beside = root.folder if root.is_marked else os.getcwd()
        chosen = options.cache_dir or os.environ.get("RAYLINT_CACHE_DIR")
        self._folder = os.path.abspath(chosen or os.path.join(beside, CACHE_FOLDER))
        self._is_enabled = options.use_cache
        self._is_prepared = False

    def _path(self, key: str) -> str:
        return os.path.join(self._folder, digest_of(os.fsencode(key)) + ".json")

    def _seal(self, key: str, body: bytes) -> bytes:
        """Tells a whole entry, written by this raylint for this key, from anything else."""
        return digest_of(b"\0".join((_code_digest().encode(), os.fsencode(key), body))).encode()

    def load(self, key: str) -> Any:
        if not self._is_enabled or not os.path.isfile(path := self._path(key)):
            return None
        try:
            with open(path, "rb", buffering=0) as file:
                seal, _, body = file.readall().partition(b"\n")
            return json.loads(body) if seal == self._seal(key, body) else None
        except (OSError, ValueError, RecursionError):
            return None

    def save(self, key: str, value: Any) -> None:
        if not self._is_enabled:
            return
        body = json.dumps(value, separators=(",", ":")).encode()
        draft = f"{self._path(key)}.{os.getpid()}"
        try:
            self._prepare()
            with open(draft, "xb") as file:
                file.write(self._seal(key, body) + b"\n" + body)
            os.replace(draft, self._path(key))
        except OSError:
            with contextlib.suppress(OSError):
                os.unlink(draft)

    def _prepare(self) -> None:
        if self._is_prepared:
            return
        self._is_prepared = True
        os.makedirs(self._folder, exist_ok=True)
        # A folder that holds other things is the user's, and git must go on seeing them.
        if not os.listdir(self._folder):
            for name, text in ((".gitignore", "*\n"), ("CACHEDIR.TAG", _CACHEDIR_TAG)):
                with open(os.path.join(self._folder, name), "x", encoding="ascii") as file:
                    file.write(text)
