"""Path patterns in the style of .gitignore, as settings and options give them."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple


class Patterns(NamedTuple):
    """A pattern with no slash matches a name at any depth; others match from `base`."""

    base: str
    lines: tuple[str, ...]

    def verdict(self, path: str, is_folder: bool = False) -> bool | None:
        """True if the path matches, False if a `!` pattern takes it back, else None."""
        if not self.lines:
            return None
        prefix = os.path.join(self.base, "")
        relative = path[len(prefix) :] if path.startswith(prefix) else os.path.basename(path)
        return _matcher(self.lines)(relative.replace(os.sep, "/") + ("/" if is_folder else ""))


def user_patterns(base: str, globs: list[str]) -> Patterns:
    """Also accepts `./build`, `*.{py,ipynb}` and absolute paths, which .gitignore does not."""
    prefix = os.path.join(base, "")
    anchored = (
        "/" + glob.removeprefix("./").removeprefix(prefix)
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


@cache
def _matcher(lines: tuple[str, ...]) -> Callable[[str], bool | None]:
    from pathspec import GitIgnoreSpec

    def is_valid(line: str) -> bool:
        # Git passes over a line that it cannot read, and so do we.
        try:
            GitIgnoreSpec.from_lines([line])
        except Exception:
            return False
        return True

    try:
        spec = GitIgnoreSpec.from_lines(lines)
    except Exception:
        spec = GitIgnoreSpec.from_lines(filter(is_valid, lines))
    return lambda path: spec.check_file(path).include
