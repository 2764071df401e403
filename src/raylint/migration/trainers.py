"""Which of Ray's classes a helper must use to build a trainer again."""

from __future__ import annotations

from collections.abc import Iterable

from raylint.analysis.trace.values import Obj, Value
from raylint.fixing.plan import CannotFix
from raylint.knowledge.migration import REBUILDABLE_TRAINERS


def class_and_backend(trainers: Iterable[Value | None]) -> tuple[str, str]:
    """The class, and its keyword for a backend's config."""
    kinds = {
        each.type_name.removesuffix("()") if type(each) is Obj and each.cls is None else ""
        for each in trainers
    }
    if len(kinds) != 1 or (kind := kinds.pop()) not in REBUILDABLE_TRAINERS:
        raise CannotFix("the trainer must be built again, and is not of one class of Ray's own")
    return REBUILDABLE_TRAINERS[kind]
