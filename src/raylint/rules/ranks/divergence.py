"""Finds the sync points that some ranks reach more often than others.

Each sync point in the trace has the condition under which it is reached. For each pair of ranks
in turn, the points of one loop body are counted, for every outcome of the facts on
which the two agree. This is done twice: with every rank given the same data, which leaves what
the rank alone causes; and with each given its own.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from raylint.analysis.trace.logic import (
    BLURRED,
    DATA,
    FALSE,
    LANES,
    RANK,
    Formula,
    TooComplex,
    Variance,
)
from raylint.analysis.trace.runs import Job, Run, once_per_run
from raylint.analysis.trace.steps import UNFOLLOWED, Guard, Step, Sync
from raylint.rules.ranks.pairs import Block, Pair, Unanswered
from raylint.rules.ranks.turns import made_in_turns


class Divergence(NamedTuple):
    sync: Sync
    guard: Guard
    cause: Variance
    """RANK or DATA."""

    @property
    def governed(self) -> Step:
        """The sync point, or the call that leads to it, in the function that holds the guard."""
        return self.sync.seen_from(self.guard.frame) or self.sync


@once_per_run
def divergences(run: Run) -> list[Divergence]:
    """Each kind of sync point is compared on its own budget, so a costly one hides no other."""
    if run.job is None or not run.job.has_several_workers:
        return []
    steps = [step for step in run.steps if type(step) is Sync]
    in_turns = made_in_turns(run, steps)
    syncs = [replace(step, kind=UNFOLLOWED) if step in in_turns else step for step in steps]
    firsts = {sync.kind: sync for sync in reversed(syncs) if sync.kind != UNFOLLOWED}
    answers = []
    for kind, first in firsts.items():
        # One that the ranks make in turns cannot be counted, but it answers no other kind.
        pairs = zip(steps, syncs, strict=True)
        whole = _nested([sync for step, sync in pairs if step.kind in (kind, UNFOLLOWED)])
        question = partial(_search, run, run.job, whole, Pair.unmatched)
        answers.append(run.attempt(question, first.site, f"compare the ranks at {first.label}"))
    if len(firsts) > 1 and None not in answers:
        question = partial(_search, run, run.job, _nested(syncs), Pair.misordered)
        answers.append(run.attempt(question, syncs[0].site, "compare the order of sync points"))
    found = {(e.sync, e.cause): e for answer in reversed(answers) for e in answer or ()}
    by_rank = {each.guard.site for each in found.values() if each.cause == RANK}
    kept = (each for each in found.values() if each.cause == RANK or each.guard.site not in by_rank)
    return sorted(kept, key=lambda each: each.sync.time)


def _search(
    run: Run, job: Job, whole: Block, compare: Callable[[Pair, Block], Iterator[Unanswered]]
) -> list[Divergence]:
    variance = 0
    for condition in _conditions(whole):
        variance |= run.logic.variance(condition)
    if variance & BLURRED:
        raise TooComplex
    found: dict[Sync, Divergence] = {}
    for cause, own in ((RANK, RANK), (DATA, RANK | DATA)):
        for lanes in _pairs_of_lanes(job) if variance & cause else ():
            for sync, guards in compare(Pair(run, lanes, own), whole):
                if sync not in found and (guard := _blame(run, guards, cause)) is not None:
                    found[sync] = Divergence(sync, guard, cause)
    return list(found.values())


def _pairs_of_lanes(job: Job) -> list[tuple[int, int]]:
    """Rank 1 is compared with the rest too, for the loops that rank 0 does not enter."""
    count = min(job.sampled_world_size, LANES)
    return [(first, second) for first in (0, 1) for second in range(first + 1, count)]


def _nested(syncs: list[Sync]) -> Block:
    whole = Block()
    for sync in syncs:
        block = whole
        for loop in sync.context.loops:
            last = block.items[-1] if block.items else None
            if not isinstance(last, Block) or last.loop is not loop:
                last = Block(loop)
                block.items.append(last)
            block = last
        block.items.append(sync)
    return whole


def _conditions(block: Block) -> Iterator[Formula]:
    """Those that decide how often the sync points that were followed are reached."""
    followed = [sync for sync in block.syncs() if sync.kind != UNFOLLOWED]
    loops = {loop for sync in followed for loop in sync.context.loops}
    yield from (sync.path for sync in followed)
    yield from (jump.path for loop in loops for jump in loop.exits)


def _blame(run: Run, guards: Sequence[Guard], cause: Variance) -> Guard | None:
    """The last guard that really parts the ranks that come to it."""
    for guard in reversed(guards):
        if run.logic.variance(guard.condition) & cause and _parts_ranks(run, guard, cause):
            return guard
    return None


def _parts_ranks(run: Run, guard: Guard, cause: Variance) -> bool:
    logic = run.logic
    taken = logic.both(guard.reached, guard.condition)
    skipped = logic.without(guard.reached, guard.condition)
    if cause == DATA:
        return skipped != FALSE
    some_take = logic.any_of(logic.on_lane(taken, lane) for lane in range(LANES))
    some_skip = logic.any_of(logic.on_lane(skipped, lane, RANK) for lane in range(LANES))
    return logic.possible(some_take, some_skip)
