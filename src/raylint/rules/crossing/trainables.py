"""Whether Tune can call a trainable with nothing but its config."""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from raylint.analysis.trace.runs import Job
from raylint.analysis.trace.signatures import function_behind, required_parameters
from raylint.analysis.trace.values import Class, Function, Partial

ONCE_FILLED_BY_TUNE = frozenset({"checkpoint_dir", "reporter"})


class BadSignature(NamedTuple):
    function: Function
    unfilled: list[str]
    """Empty if it has no parameter for the config."""


def bad_signature(job: Job) -> BadSignature | None:
    given = job.function
    bare = given.callee if type(given) is Partial else given
    if type(bare) is Class and type(setup := bare.slots.get("setup")) is Function:
        # `with_parameters` gives its keywords to `setup`.
        keywords = given.keywords if type(given) is Partial else {}
        if type(given) is Partial and given.more_keywords is not None:
            return None
        given = Partial(setup, (bare,), dict(keywords))
    function, required = function_behind(given), required_parameters(given)
    if function is None or required is None:
        return None
    unfilled = [name for name in required[1:] if not name.startswith("*")]
    if unfilled and (job.target.since(2, 10) or not ONCE_FILLED_BY_TUNE.issuperset(unfilled)):
        return BadSignature(function, unfilled)
    params = function.node.params
    takes_none = not (params.posonly_params or params.params or type(params.star_arg) is cst.Param)
    return BadSignature(function, []) if takes_none and not required else None
