"""A model that the workers train their copies of, and that the driver then uses as trained."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from raylint.analysis.queries.order import steps_after
from raylint.analysis.queries.unseen import has_escaped
from raylint.analysis.trace.networks import is_module, submodules
from raylint.analysis.trace.provenance import ingredients
from raylint.analysis.trace.runs import Job, Run
from raylint.analysis.trace.steps import Call, Load, Step
from raylint.analysis.trace.tags import Slot
from raylint.analysis.trace.values import Obj, Value, options_of
from raylint.knowledge.known import KNOWN
from raylint.rules.crossing.lost_writes import accesses_of

_RUNNING = frozenset({"__call__", "forward", "generate"})
_KEEPING_WEIGHTS = _RUNNING | {"eval", "train", "to", "cpu", "cuda", "state_dict"}
_SAVING = ("torch.save", "safetensors.torch.save_file", "torch.onnx.export")
_LOADS = re.compile(r"torch\.load$|load_(?:state_dict|from_checkpoint|file|model)$")


class UntrainedUse(NamedTuple):
    name: str
    use: Call
    training: Call
    is_saved: bool


def untrained_uses(driver: Run, job: Job) -> Iterator[UntrainedUse]:
    models = [each for each in job.captures if is_module(each.value)]
    later = steps_after(driver, job) if models and job.run is not None else []
    calls = [step for step in later if type(step) is Call]
    # A driver that loads any weights knows where they are, and may want its own for comparison.
    if job.run is None or not calls or any(_LOADS.search(c.name or c.method) for c in calls):
        return
    trained = dict(_trained_models(job.run))
    for capture in (each for each in models if each.value in trained):
        with driver.at(job):
            parts = set(submodules(capture.value))
        if has_escaped(driver, parts) or any(_may_change(step, parts) for step in later):
            continue
        for call in calls:
            is_saved = call.name in _SAVING and _is_saved_by(driver, call, capture.value)
            is_run = call.method in _RUNNING and not parts.isdisjoint(options_of(call.receiver))
            if (is_saved or is_run) and driver.logic.possible(call.path, job.path):
                yield UntrainedUse(capture.name, call, trained[capture.value], is_saved)
                break


def _is_saved_by(driver: Run, saving: Call, model: Value) -> bool:
    with driver.at(saving):
        return model in ingredients(saving.args.values)


def _trained_models(run: Run) -> Iterator[tuple[Value, Call]]:
    """Those whose parameters an optimizer steps, or that a framework's loop is given."""
    for call in run.replay(filter(_trains, run.calls())):
        given = [*options_of(call.receiver), *call.args.values[:1]]
        for each in filter(is_module, ingredients(given)):
            inner = each.slots.get(Slot.WRAPPED) if type(each) is Obj else None
            yield from ((model, call) for model in (each, *options_of(inner)))


def _trains(call: Call) -> bool:
    is_step = call.method == "step" and call.name.startswith("torch.optim.")
    return is_step or (call.name in KNOWN.loops and call.method in ("fit", "train"))


def _may_change(step: Step, parts: set[Value]) -> bool:
    """Whether the driver trains the model itself, or may put other weights in it."""
    if type(step) is Load:
        chain = list(accesses_of(step))
        return chain[-1].value is None and any(access.holder in parts for access in chain)
    if type(step) is not Call:
        return False
    if step.method in ("step", "copy_") or (step.name in KNOWN.loops):
        return True
    return not parts.isdisjoint(options_of(step.receiver)) and step.method not in _KEEPING_WEIGHTS
