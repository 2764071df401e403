"""Whether anything is done with a value, besides showing it or testing it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from raylint.analysis.trace.provenance import held_by, inputs_of, reachable
from raylint.analysis.trace.runs import Run, once_per_run
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Api, Dict, Seq, Unknown, Value

_ONLY_SHOWS = re.compile(
    r"builtins\.(print|str|repr|format|bool|len|type|isinstance|hasattr|enumerate)$"
    r"|(logging|loguru|rich|pprint|warnings|IPython|str|dict|list)\."
)
_ONLY_RECORDS = re.compile(r"(json|yaml|pickle|wandb|mlflow|pandas|builtins)\.")
_LOGGING_METHODS = ("debug", "info", "warning", "error")


def is_outside(call: Call) -> bool:
    return type(call.callee) in (Api, Unknown)


def only_shows(call: Call) -> bool:
    """A method of a dict or list moves a value, and the trace follows it from there."""
    is_display = not call.name and call.is_dropped and not call.method
    return bool(_ONLY_SHOWS.match(call.name)) or call.method in _LOGGING_METHODS or is_display


@once_per_run
def worked_on(run: Run) -> set[Value]:
    """All that went into the receivers and arguments of the outside calls that do something."""
    calls = (call for call in run.calls() if is_outside(call) and not only_shows(call))
    given = (each for call in calls for each in (call.receiver, *call.args.values) if each)
    return set(reachable(given, inputs_of))


def is_used(run: Run, value: Value) -> bool:
    return value in run.escaped or value in worked_on(run)


def is_handed_on(run: Run, value: Value) -> bool:
    """Whether a library is given the value itself, and for more than to record it."""
    calls = (call for call in run.calls() if is_outside(call) and not only_shows(call))
    given = (v for call in calls if not _ONLY_RECORDS.match(call.name) for v in call.args.values)
    with run.timeline.at(run.ended):
        return value in reachable(given, held_by)


def is_taken_out(run: Run, value: Value) -> bool:
    """As `is_used`, but to hand a whole dict to a library that only reads it is no use."""
    return value in run.escaped or value in _worked_on_itself(run)


@once_per_run
def _worked_on_itself(run: Run) -> set[Value]:
    def parts(value: Value) -> Sequence[Value]:
        if type(value) is not Unknown:
            return () if isinstance(value, Dict | Seq) else inputs_of(value)
        # What an unknown key gives may be any entry.
        entries = (e for each in value.inputs if not value.made_by for e in inputs_of(each))
        return [*value.inputs, *entries]

    calls = (call for call in run.calls() if is_outside(call) and not only_shows(call))
    given = (each for call in calls for each in (call.receiver, *call.args.values) if each)
    return set(reachable(given, parts))
