"""How a Transformers trainer was built, and what is done with it."""

from __future__ import annotations

from raylint.analysis.queries.order import steps_after
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import REST, Obj, Unknown, Value, is_none
from raylint.knowledge.known import KNOWN
from raylint.knowledge.libraries.transformers import (
    ARGUMENT_CLASSES,
    MODEL_BUILDER,
    TRAINER_PARAMETERS,
)


def trainer_of(construction: Call) -> Value:
    """For a subclass, the call is its `super().__init__`."""
    return construction.receiver or construction.result


def given(construction: Call, name: str) -> Value | None:
    """None only if the trainer is certainly not given that argument."""
    position = TRAINER_PARAMETERS.index(name)
    if position == 0 or construction.name.startswith("transformers."):
        return construction.args.get(name, position)
    is_unclear = len(construction.args.positional) > 1 or construction.args.more_positional
    return construction.args.get(name) or (Unknown() if is_unclear else None)


def model_of(run: Run, construction: Call) -> Value | None:
    """What its `model_init` gives, which takes the place of any `model`."""
    builder = construction.args.keywords.get(MODEL_BUILDER)
    if builder is None or is_none(builder):
        return given(construction, "model")
    later = (step for step in steps_after(run, construction) if type(step) is Call)
    built = (c.result for c in later if c.site == construction.site and c.callee is builder)
    return next(built, given(construction, "model"))


def loops_of(run: Run, construction: Call) -> list[Call]:
    """Its later calls of `train`, `evaluate` and `predict`."""
    trainer = trainer_of(construction)
    later = (step for step in steps_after(run, construction) if type(step) is Call)
    return [call for call in later if call.receiver is trainer and call.name in KNOWN.loops]


def option(arguments: Value | None, name: str) -> Value | None:
    """One of the training arguments; None only if it is certainly left at its default."""
    if arguments is None or is_none(arguments):
        return None
    maker = arguments.made_by
    if type(arguments) is not Obj or maker is None or maker.name not in ARGUMENT_CLASSES:
        return Unknown()
    is_unclear = REST in arguments.slots or len(maker.args.positional) > 1
    is_unclear = is_unclear or maker.args.more_positional is not None
    return arguments.slots.get(name) or (Unknown() if is_unclear else maker.args.get(name))
