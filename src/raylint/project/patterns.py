"""Path patterns in the style of .gitignore, as settings and options give them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from raylint.project.wildcards import matcher


class Patterns(NamedTuple):
    """A pattern with no slash matches a name at any depth; others match from `base`."""

    base: str
    lines: tuple[str, ...]
    ignores_case: bool = False

    def verdict(self, path: str, is_folder: bool = False) -> bool | None:
        """That on the path itself, else on the nearest folder above it that has one."""
        verdict, prefix = self.own_verdict(path, is_folder), _prefix(self.base)
        while verdict is None and self.lines and path.startswith(prefix) and path != self.base:
            path = os.path.dirname(path)
            verdict = self.own_verdict(path, is_folder=True) if path != self.base else None
        return verdict

    def own_verdict(self, path: str, is_folder: bool) -> bool | None:
        """True if the path matches, False if a `!` pattern takes it back, else None."""
        if not self.lines:
            return None
        prefix = _prefix(self.base)
        relative = path[len(prefix) :] if path.startswith(prefix) else os.path.basename(path)
        return matcher(self.lines, self.ignores_case)(relative.replace(os.sep, "/"), is_folder)


@lru_cache(maxsize=256)
def _prefix(folder: str) -> str:
    return os.path.join(folder, "")


def user_patterns(base: str, globs: list[str]) -> Patterns:
    """Also accepts `./build`, `*.{py,ipynb}` and absolute paths, which .gitignore does not."""
    prefix = os.path.join(base, "")
    anchored = (
        "/" + glob.removeprefix("./").removeprefix(prefix).replace(os.sep, "/")
        if glob.startswith(("./", prefix))
        else glob
        for written in globs
        for glob in _alternatives(written)
    )
    return Patterns(base, tuple(anchored))


def _alternatives(glob: str) -> Iterator[str]:
    pieces = re.split(r"\{([^{},]*,[^{}]*)\}", glob)
    choices = (piece.split(",") if index % 2 else [piece] for index, piece in enumerate(pieces))
    return map("".join, product(*choices))
