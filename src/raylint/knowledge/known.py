"""All libraries' records as one, and the tables that follow from it."""

from __future__ import annotations

import importlib
import os
import re
from collections.abc import Iterator
from functools import cache

from raylint.knowledge import libraries
from raylint.knowledge.libraries.ray import TUNE_RUN, TUNER
from raylint.knowledge.library import Library, Names, Role, merged, words


def _records() -> Iterator[Library]:
    for name in sorted(os.listdir(libraries.__path__[0])):
        if name.endswith(".py") and not name.startswith("_"):
            yield importlib.import_module(f"{libraries.__name__}.{name[:-3]}").LIBRARY


KNOWN = merged(_records())

WELL_KNOWN = frozenset(KNOWN.packages)
READERS = frozenset(name for name, role in KNOWN.packages.items() if role is Role.READER)
FRAMEWORKS = frozenset(name for name, role in KNOWN.packages.items() if role is Role.FRAMEWORK)
ALWAYS_OUTSIDE = words(
    "ray torch abc argparse collections contextlib dataclasses enum functools json math os pathlib "
    "re sys tempfile time typing __future__"
)
"""Names that mean the library even in a tree that has a module of that name."""

LAUNCH_WORDS = KNOWN.trainers | KNOWN.launch_words
TRAINER_NAMES = frozenset(f"ray.train.{name}" for name in KNOWN.trainers)
JOB_BUILDERS = TRAINER_NAMES | {TUNER, TUNE_RUN}
SYNC_CALLS = KNOWN.barriers | KNOWN.shared_results | KNOWN.sync_calls
SYNC_WORDS = KNOWN.report_words | {
    name.rpartition(".")[2] for name in SYNC_CALLS if name in KNOWN.barriers or ".all_" in name
}
"""The last names that give a sync point away. Others, such as `fit`, are too common."""
RANDOM_PREFIXES = tuple(KNOWN.random_prefixes)
_PURE, _IMPURE = tuple(KNOWN.pure_prefixes), tuple(KNOWN.impure_prefixes)


def is_pure(name: str) -> bool:
    return name.startswith(_PURE) and not name.startswith(_IMPURE)


def is_module_class(name: str) -> bool:
    return _any_of(KNOWN.module_classes).fullmatch(name) is not None


def makes_module(name: str) -> bool:
    """Whether a call of this name gives a `torch.nn.Module`."""
    owner, _, last = name.rpartition(".")
    if last in ("from_pretrained", "from_config") and is_module_class(owner):
        return True
    return is_module_class(name) or _any_of(KNOWN.model_makers).fullmatch(name) is not None


@cache
def _any_of(patterns: Names) -> re.Pattern[str]:
    return re.compile("|".join(patterns))
