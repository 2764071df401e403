"""What `ReduceLROnPlateau` is stepped with."""

from __future__ import annotations

from collections.abc import Iterator

from raylint.analysis.trace.members import own_method
from raylint.analysis.trace.provenance import history, ingredients
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import REPORT, Call, Sync
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    Dict,
    Obj,
    Unknown,
    Value,
    default_of,
    fixed,
    made_by,
    options_of,
)
from raylint.knowledge import training as known
from raylint.knowledge.known import SYNC_CALLS
from raylint.knowledge.libraries import lightning
from raylint.rules.training.fitting import hook_frames, joint_loops, parts_of


def is_plateau(scheduler: Value | None) -> bool:
    """Also through a framework's `prepare`. A subclass that overrides `step` is followed."""
    return any(each.type_name == f"{known.PLATEAU_SCHEDULER}()" for each in options_of(scheduler))


def steps_a_plateau(run: Run, call: Call) -> bool:
    if call.method != "step" or call.receiver is None:
        return False
    if any(made_by(each, lightning.SCHEDULERS) for each in history(call.receiver)):
        return any(map(is_plateau, _configured(run)))
    return is_plateau(call.receiver)


def _configured(run: Run) -> Iterator[Value]:
    for loop in joint_loops(run):
        for frame in hook_frames(run, loop, lightning.CONFIGURE_OPTIMIZERS):
            yield from parts_of(frame.result)


def monitors(run: Run) -> Iterator[tuple[str, Value, Value]]:
    """Each key by which Lightning steps such a scheduler, with its value and the scheduler."""
    if any(map(_steps_by_itself, joint_loops(run))):
        return
    for config in _configured(run):
        if type(config) is not Dict:
            continue
        held = [config.slots.get(name) for name in ("scheduler", "lr_scheduler")]
        monitor = config.slots.get("monitor")
        for scheduler in (each for value in held for each in options_of(value)):
            for option in options_of(monitor) if is_plateau(scheduler) else ():
                if type(key := fixed(default_of(option))) is str:
                    yield key, option, scheduler


def _steps_by_itself(loop: Call) -> bool:
    """Whether the module takes the stepping of its schedulers out of Lightning's hands."""
    return any(
        own_method(model, "lr_scheduler_step")
        or fixed(model.slots.get("automatic_optimization")) is False
        for model in options_of(loop.args.get("model", 0))
        if type(model) is Obj
    )


def has_replicas(run: Run) -> bool:
    """False where the workers never meet but to report, and so train models of their own."""
    return any(type(step) is Sync and step.kind not in (REPORT, "shard") for step in run.steps)


def shares_learning_rate(run: Run) -> bool:
    """Whether a collective carries something that was read from an optimizer or scheduler."""
    collectives = (each for each in run.calls() if each.name in SYNC_CALLS)
    answers = [any(map(_is_rate, ingredients(c.args.values))) for c in run.replay(collectives)]
    return any(answers)


def _is_rate(value: Value) -> bool:
    is_member = type(value) is Unknown and value.is_from(How.ATTRIBUTE, *known.OPTIMIZER_STATE)
    call = value.made_by
    is_asked = call is not None and call.method in known.OPTIMIZER_STATE and "optim" in call.name
    return is_member or is_asked
