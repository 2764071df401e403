"""One usual name for each outside class and function, however it was imported."""

from __future__ import annotations

from functools import lru_cache

from raylint.knowledge.known import KNOWN


@lru_cache(maxsize=8192)
def usual_name(written: str) -> str:
    parts = written.split(".")
    first_class = next(
        (i for i, part in enumerate(parts) if i and part[:1].isupper()), len(parts) - 1
    )
    if written.startswith("ray.train.") and parts[first_class] in KNOWN.trainers:
        return ".".join(["ray.train", *parts[first_class:]])
    for length in range(first_class, 0, -1):
        if (home := KNOWN.aliases.get(".".join(parts[:length]))) is not None:
            return ".".join([home, *parts[first_class:]])
    return written


def star_exports(module: str) -> list[str]:
    """Those of the names that `from module import *` binds which raylint has a use for."""
    split = (name.rpartition(".") for name in KNOWN.star_exports)
    return sorted(member for home, _, member in split if home == module)
