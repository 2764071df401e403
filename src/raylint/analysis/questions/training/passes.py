"""What a worker trains: its backward passes, and the models and loaders behind them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from raylint.analysis.libraries.iteration import viewed
from raylint.analysis.libraries.loaders import BATCHES, LOADER
from raylint.analysis.logic import Formula
from raylint.analysis.questions.divergence import lanes_reaching
from raylint.analysis.trace import Call, Loop, Run, Step, once_per_run
from raylint.analysis.values import Obj, Unknown, Value, history, inputs_of, options_of
from raylint.knowledge.tensors import SHAPE_ATTRIBUTES, SHAPE_METHODS
from raylint.knowledge.training import BACKWARD_FUNCTIONS

_SUMMARIES = {"forward", "len", *(f"{name} of" for name in SHAPE_METHODS | SHAPE_ATTRIBUTES)}


class Backward(NamedTuple):
    call: Call
    loss: Value
    by_framework: bool
    """True for `accelerator.backward(loss)` and the like."""


def with_several_workers(run: Run, step: Step) -> Formula:
    """The condition under which a job of several workers takes the step."""
    return run.logic.both(step.path, run.job.several) if run.job is not None else step.path


def several_ranks_reach(run: Run, step: Step) -> bool:
    lanes = lanes_reaching(run, with_several_workers(run, step))
    # Where there are fewer ranks than lanes, the later lanes all follow the last rank.
    is_pair = run.job is not None and run.job.worker_count == 2
    return len(lanes) > 1 and (0 in lanes or not is_pair)


@once_per_run
def backward_passes(run: Run) -> list[Backward]:
    found = []
    for call in run.calls():
        given = call.args.first
        if call.name in BACKWARD_FUNCTIONS and given is not None:
            found.append(Backward(call, given, by_framework=False))
        elif call.method in ("backward", "manual_backward") and call.receiver is not None:
            is_tensors = type(call.receiver) is Unknown
            loss = call.receiver if is_tensors or given is None else given
            found.append(Backward(call, loss, by_framework=not is_tensors))
    return [each for each in found if with_several_workers(run, each.call)]


@once_per_run
def training_sources(run: Run) -> dict[Value, list[Backward]]:
    """Each loader, or shard's batches, that gradients are computed from."""
    found: dict[Value, list[Backward]] = {}
    stepping = {
        loop for call in run.calls() if call.method == "step" for loop in call.context.loops
    }
    looped = {each: _looped_over(each.call) for each in backward_passes(run)}
    has_training_loop = any(not stepping.isdisjoint(loops) for loops in looped.values())
    for backward, loops in looped.items():
        if loops and has_training_loop and stepping.isdisjoint(loops):
            continue  # Gradients for an attack or a saliency map.
        # Beside the loop's own batches, others only lend a mean or class weights to the loss.
        sources = [each for group in loops.values() for each in group] or [
            value.inputs[0]
            for value in history(backward.loss)
            if type(value) is Unknown and value.how == "batch" and value.inputs
        ]
        for source in sources:
            found.setdefault(source, []).append(backward)
    return found


def _looped_over(step: Step) -> dict[Loop, list[Value]]:
    """The loops over batches that the step is in, each with its loaders or shards."""
    sources = (
        (loop, [each for each in viewed(loop.iterable) if each.type_name in (LOADER, BATCHES)])
        for loop in step.context.loops
    )
    return {loop: group for loop, group in sources if group}


def ingredients(values: Iterable[Value]) -> Iterator[Value]:
    """As `history`, but also through objects; not into modules or behind outputs and sizes."""
    pending = list(values)
    seen = set(pending)
    while pending:
        current = pending.pop()
        yield current
        if type(current) is Unknown and current.how in _SUMMARIES:
            continue
        earlier = list(inputs_of(current))
        if type(current) is Obj and not current.is_module:
            earlier += current.slots.values()
            earlier += current.made_by.args.values if current.made_by is not None else ()
        for each in earlier:
            if each not in seen:
                seen.add(each)
                pending.append(each)


def has_escaped(run: Run, values: Iterable[Value | None]) -> bool:
    """Whether code that the trace does not show may have done something to any of them."""
    options = (option for value in values for option in options_of(value))
    return run.is_cut_short or not run.escaped.isdisjoint(options)


def steps_after(run: Run, step: Step) -> list[Step]:
    return run.steps[run.steps.index(step) + 1 :]


def calls_before(run: Run, step: Step) -> list[Call]:
    """Those that can run before it on one path."""
    earlier = (each for each in run.steps[: run.steps.index(step)] if type(each) is Call)
    return [call for call in earlier if run.logic.possible(call.path, step.path)]
