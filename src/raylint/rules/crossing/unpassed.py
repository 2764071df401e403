"""A config that a train function is meant to get."""

from __future__ import annotations

import libcst as cst

from raylint.analysis.syntax.scopes import words_in
from raylint.analysis.trace.runs import Job
from raylint.analysis.trace.values import Dict, Function, Obj, Partial, Value, is_none, options_of


def has_entries(job: Job) -> bool:
    is_given = job.call is not None and "train_loop_config" in job.call.args.keywords
    return any(
        any(type(key) is str for key in each.slots) or (is_given and bool(each.slots))
        if type(each) is Dict
        else is_given and not is_none(each)
        for each in options_of(job.config)
    )


def parameter_for_config(job: Job, function: Function) -> cst.Param | None:
    """The first that nothing fills, if the function uses it and its default is not the config."""
    positional, keywords, callee = 0, set[str](), job.function
    while type(callee) is Partial:
        if any(
            _is_the_config(job, each) for each in (*callee.positional, *callee.keywords.values())
        ):
            return None
        positional += len(callee.positional)
        keywords |= callee.keywords.keys()
        callee = callee.callee
    params = function.node.params
    # The instance fills the first parameter of its `__call__`.
    ordered = [*params.posonly_params, *params.params][positional + (type(callee) is Obj) :]
    free = [
        p
        for p in (*ordered, *params.kwonly_params, params.star_kwarg)
        if p and p.name.value not in keywords
    ]
    if not free or any(_is_the_config(job, each) for each in function.defaults.values()):
        return None
    is_captured = any(c.route != "config" and _is_the_config(job, c.value) for c in job.captures)
    return (
        free[0] if free[0].name.value in words_in(function.node.body) and not is_captured else None
    )


def _is_the_config(job: Job, value: Value) -> bool:
    return value is job.argument("train_loop_config")
