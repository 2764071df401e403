"""The keys that the standard metrics of `evaluate` give."""

from __future__ import annotations

from collections.abc import Hashable

from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import models
from raylint.analysis.outside.results import opaque_result
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import Const, Value, fixed, is_none, made_by
from raylint.knowledge.libraries.evaluate import METRIC_LOADERS, RESULT_KEYS


@models(f"{loader}().compute" for loader in METRIC_LOADERS)
def _compute(m: Machine, call: Call) -> Value | None:
    loading = made_by(call.receiver, *METRIC_LOADERS)
    if loading is None:
        return None
    task = loading.args.get("config_name", 1)
    keys = RESULT_KEYS.get((fixed(loading.args.get("path", 0)), fixed(task)))
    # In a group of several processes, all but the first get None.
    is_alone = loading.args.get("num_process") is None
    if keys is None or not is_alone or not (is_none(task) or type(task) is Const):
        return None
    scores = opaque_result(m, call)
    entries: dict[Hashable, Value] = {
        key: m.derive(How.SUBSCRIPT, [scores, Const(key)]) for key in keys
    }
    return m.dictionary(entries, call.site)
