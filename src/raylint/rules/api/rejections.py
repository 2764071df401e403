"""The arguments of a call that the target Ray does not accept."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from raylint.analysis.trace.provenance import inputs_of
from raylint.analysis.trace.steps import Arguments, Call
from raylint.analysis.trace.values import (
    Api,
    Class,
    Obj,
    Seq,
    Value,
    default_of,
    fixed,
    is_none,
    may_be_missing,
    options_of,
)
from raylint.knowledge import migration, timeline, uncharted
from raylint.knowledge.versions import Target
from raylint.rules.api.advice import INSTEAD_OF_KEYWORD


class Rejection(NamedTuple):
    keyword: str
    problem: str = ""
    """Set, with `remedy`, if it is the value that is rejected and not the keyword."""
    remedy: str = ""


def written_callee(call: Call) -> str | None:
    """The name under which Ray's callee was imported; for `super().__init__`, the base class's."""
    name = call.callee.written if type(call.callee) is Api else None
    if call.method == "__init__":
        name = written_class(call.receiver)
    elif cls := uncharted.class_of(call.name.rpartition(".")[0]):
        return f"{cls}.{call.method}"
    return name if name and timeline.is_library_name(name) else None


def written_class(instance: Value | None) -> str | None:
    """The name under which the outside class of an instance, or its base, was imported."""
    if type(instance) is not Obj:
        return None
    if instance.cls is not None:
        return written_base(instance.cls)
    callee = instance.made_by.callee if instance.made_by is not None else None
    return callee.written if type(callee) is Api else None


def written_base(cls: Class) -> str | None:
    bases = (base for ancestor in cls.lineage for base in ancestor.bases)
    return next((base.written for base in bases if type(base) is Api), None)


def positional_limit(name: str, target: Target) -> int | None:
    """None unless the whole signature is known."""
    return next(map(int, timeline.words(name, "arity", timeline.release_of(target))), None)


def rejections(name: str, args: Arguments, target: Target) -> list[Rejection]:
    # An entry of a `**` dict that is there on some paths only may depend on Ray's version.
    given = {k: v for k, v in args.keywords.items() if not may_be_missing(v)}
    retired = (Rejection(k) for k, value in given.items() if _is_rejected(name, k, value, target))
    return [*retired, *_rejected_values(name, given, target)]


def is_unknown_keyword(name: str, keyword: str, target: Target) -> bool:
    if positional_limit(name, target) is None:
        return uncharted.lacks_keyword(name, keyword, timeline.release_of(target))
    if keyword in timeline.words(name, "takes", timeline.release_of(target)):
        return False
    # A release newer than the data may have added a keyword, though hardly a metric's name.
    is_old = keyword in timeline.words(name, "takes") or name in migration.REPORTS
    return is_old or not timeline.is_beyond_the_data(target)


def _is_rejected(name: str, keyword: str, value: Value, target: Target) -> bool:
    release = timeline.release_of(target)
    if keyword in timeline.words(name, "rejects-unless-none", release):
        return not all(is_none(default_of(each) or each) for each in options_of(value))
    is_retired = keyword in timeline.words(name, "rejects", release)
    return is_retired or is_unknown_keyword(name, keyword, target)


def _rejected_values(name: str, given: dict[str, Value], target: Target) -> Iterator[Rejection]:
    workers = given.get("num_workers") if name == "ray.train.ScalingConfig" else None
    if fixed(workers) == 0 and target.v2_since(*migration.NO_LOCAL_MODE_FROM):
        yield Rejection("num_workers", "num_workers=0", "use at least one worker")
    if type(workers) is Seq and not target.v2_since(*migration.ELASTIC_WORKERS_FROM):
        remedy = "give one number, or use Train V2 on Ray 2.55 or later"
        yield Rejection("num_workers", "a range for num_workers", remedy)
    if name == "ray.train.RunConfig" and target.v2_since(*migration.USER_CALLBACKS_FROM):
        lists = options_of(given.get("callbacks"))
        items = (item for each in lists if type(each) is Seq for item in inputs_of(each))
        classes = (written_class(option) or "" for item in items for option in options_of(item))
        if found := next(filter(_is_tune_callback, classes), None):
            problem = f"Tune's {found.rpartition('.')[2]} among its callbacks"
            remedy = INSTEAD_OF_KEYWORD["callbacks"]
            yield Rejection("callbacks", problem, remedy)


def _is_tune_callback(name: str) -> bool:
    is_for_train = name.startswith(migration.TRAIN_CALLBACK_HOME)
    return name.startswith(migration.TUNE_CALLBACK_HOMES) and not is_for_train
