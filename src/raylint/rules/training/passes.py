"""What a worker trains: its backward passes, and the models and loaders behind them."""

from __future__ import annotations

from typing import NamedTuple

from raylint.analysis.queries.ranks import with_several_workers
from raylint.analysis.trace.loaders import viewed
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.runs import Run, once_per_run
from raylint.analysis.trace.steps import Call, Loop, Step
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import Unknown, Value
from raylint.knowledge.libraries.ray import BATCHES
from raylint.knowledge.libraries.torch import LOADER
from raylint.knowledge.training import BACKWARD_FUNCTIONS


class Backward(NamedTuple):
    call: Call
    loss: Value
    by_framework: bool
    """True for `accelerator.backward(loss)` and the like."""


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
            if type(value) is Unknown and value.how is How.BATCH and value.inputs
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
