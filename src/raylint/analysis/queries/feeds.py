"""The loaders that a worker builds and passes over."""

from __future__ import annotations

from collections.abc import Iterator

from raylint.analysis.queries.ranks import several_ranks_reach
from raylint.analysis.trace.loaders import unprepared
from raylint.analysis.trace.runs import Run, once_per_run
from raylint.analysis.trace.steps import Call, Iteration
from raylint.analysis.trace.values import Obj
from raylint.knowledge.libraries.torch import LOADER, LOADER_CALLS


@once_per_run
def passes(run: Run) -> list[Iteration]:
    return [step for step in run.steps if type(step) is Iteration]


def loader_passes(run: Run) -> Iterator[tuple[Iteration, Obj]]:
    """With every object as it was when the pass began."""
    for step in run.replay(passes(run)):
        is_loader = step.source.type_name == LOADER
        if is_loader and type(step.source) is Obj and several_ranks_reach(run, step):
            yield step, step.source


def loader_constructions(run: Run) -> list[Call]:
    """The worker's own, and the driver's of the loaders that the worker iterates."""
    iterated = (unprepared(loader).made_by for _, loader in loader_passes(run))
    captured = (call for call in iterated if call is not None and call.name in LOADER_CALLS)
    return list(dict.fromkeys([*run.calls(*LOADER_CALLS), *captured]))
