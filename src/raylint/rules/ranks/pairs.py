"""Counts the sync points of two ranks, for every outcome of the facts that they share."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from raylint.analysis.trace.logic import FALSE, TRUE, Formula, Variance
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import UNFOLLOWED, Guard, Loop, Sync
from raylint.analysis.trace.values import fixed, made_by

_MOST_COMPARED = 40
Unanswered = tuple[Sync, Sequence[Guard]]


@dataclass
class Block:
    """The sync points of a run or of one loop's body, with its inner loops in their places."""

    loop: Loop | None = None
    items: list[Sync | Block] = field(default_factory=list)

    def syncs(self) -> Iterator[Sync]:
        for item in self.items:
            yield from item.syncs() if isinstance(item, Block) else (item,)


class _Meeting(NamedTuple):
    """A sync point, and when each of the two ranks comes to it."""

    sync: Sync
    first: Formula
    second: Formula
    loop: Loop | None = None
    """The inner loop that it is in. `first` and `second` then say when that is entered."""

    @property
    def is_repeated(self) -> bool:
        return self.loop is not None


def _may_be_short(loop: Loop) -> bool:
    """Whether it may be a retry, or stand for a few calls that the other arm writes out."""
    bounds = made_by(loop.iterable, "builtins.range")
    is_few = bounds is not None and all(fixed(each) in range(4) for each in bounds.args.values)
    return is_few or bool(loop.exits)


def _uneven_by_kind(meetings: list[_Meeting]) -> dict[str, list[_Meeting]]:
    by_kind: dict[str, list[_Meeting]] = defaultdict(list)
    for meeting in meetings:
        if meeting.first != meeting.second:
            by_kind[meeting.sync.kind].append(meeting)
    return by_kind


class Pair:
    """Two ranks, of which the second has its own copy of the facts in `own`."""

    def __init__(self, run: Run, lanes: tuple[int, int], own: Variance) -> None:
        self._run, self._logic, self._lanes, self._own = run, run.logic, lanes, own
        several = run.job.several if run.job is not None else TRUE
        self._given = run.logic.both(run.base, several)
        for failure in run.failures:
            # A rank that raises ends the run with its own error.
            self._given = run.logic.without(self._given, run.logic.either(*self._seen(failure)))

    def _seen(self, formula: Formula) -> tuple[Formula, Formula]:
        first, second = self._lanes
        return self._logic.on_lane(formula, first), self._logic.on_lane(formula, second, self._own)

    def unmatched(self, whole: Block) -> Iterator[Unanswered]:
        """The calls that one of the two makes more often."""
        for block, given, meetings in self._blocks(whole):
            if block.loop is not None:
                yield from self._left_early(block, block.loop, given)
            yield from ((each.sync, each.sync.guards) for each in self._unanswered(meetings))

    def misordered(self, whole: Block) -> Iterator[Unanswered]:
        """Where both make the same calls, the first that they make in another order."""
        for _, _, meetings in self._blocks(whole):
            by_kind = _uneven_by_kind(meetings)
            if by_kind and UNFOLLOWED not in by_kind and all(map(self._balances, by_kind.values())):
                followed = [each for each in meetings if each.sync.kind != UNFOLLOWED]
                yield from ((each.sync, each.sync.guards) for each in self._out_of_order(followed))

    def _blocks(self, block: Block) -> Iterator[tuple[Block, Formula, list[_Meeting]]]:
        """It and each loop in it that both can enter, with when they do and what they meet at."""
        logic, given = self._logic, self._given
        if block.loop is not None:
            given = logic.both(given, logic.both(*self._seen(block.loop.entered)))
            if given == FALSE:
                return
        meetings: list[_Meeting] = []
        for item in block.items:
            if isinstance(item, Block):
                yield from self._blocks(item)
                meetings += self._whole_loop(item, given)
            else:
                first, second = (logic.both(each, given) for each in self._seen(item.path))
                meetings.append(_Meeting(item, first, second))
        yield block, given, meetings

    def _whole_loop(self, block: Block, given: Formula) -> Iterator[_Meeting]:
        """An inner loop's sync points as its surroundings see them: reached if it is entered."""
        entered = self._seen(block.loop.entered if block.loop else TRUE)
        first, second = (self._logic.both(each, given) for each in entered)
        for sync in block.syncs():
            yield _Meeting(sync, first, second, block.loop)

    def _left_early(self, block: Block, loop: Loop, given: Formula) -> Iterator[Unanswered]:
        """If one rank can leave the loop while the other stays, no later pass is answered."""
        logic = self._logic
        leaves = self._seen(logic.any_of(jump.path for jump in loop.exits))
        for stays in (0, 1):
            alone = logic.without(logic.both(given, leaves[1 - stays]), leaves[stays])
            jumps = [j for j in loop.exits if logic.possible(self._seen(j.path)[1 - stays], alone)]
            guards = [guard for jump in jumps[:1] for guard in jump.guards]
            for sync in block.syncs() if guards else ():
                if sync.kind != UNFOLLOWED and self._seen(sync.path)[stays] != FALSE:
                    yield sync, guards

    def _unanswered(self, meetings: list[_Meeting]) -> list[_Meeting]:
        by_kind = _uneven_by_kind(meetings)
        unfollowed = by_kind.pop(UNFOLLOWED, [])
        found = [each for uneven in by_kind.values() for each in self._surplus(uneven)]
        return [each for each in found if not any(self._opposed(each, u) for u in unfollowed)]

    def _opposed(self, one: _Meeting, other: _Meeting) -> bool:
        """Whether one rank can come to `one` alone while the other comes to `other` alone."""
        logic = self._logic
        return logic.possible(self._only_first(one), self._only_second(other)) or logic.possible(
            self._only_second(one), self._only_first(other)
        )

    def _only_first(self, meeting: _Meeting) -> Formula:
        return self._logic.without(meeting.first, meeting.second)

    def _only_second(self, meeting: _Meeting) -> Formula:
        return self._logic.without(meeting.second, meeting.first)

    def _imbalance(self, meetings: Sequence[_Meeting]) -> tuple[Formula, Formula]:
        """When the first rank makes more of these calls than the second, and when fewer."""
        logic = self._logic
        if any(each.is_repeated for each in meetings):
            return self._imbalance_of_loops(meetings)
        leads = {0: TRUE}
        for meeting in meetings:
            ahead, behind = self._only_first(meeting), self._only_second(meeting)
            level = logic.negate(logic.either(ahead, behind))
            following: dict[int, Formula] = defaultdict(int)
            for lead, when in leads.items():
                for change, case in ((1, ahead), (-1, behind), (0, level)):
                    if (both := logic.both(when, case)) != FALSE:
                        following[lead + change] = logic.either(following[lead + change], both)
            leads = following
        more = logic.any_of(when for lead, when in leads.items() if lead > 0)
        return more, logic.any_of(when for lead, when in leads.items() if lead < 0)

    def _imbalance_of_loops(self, meetings: Sequence[_Meeting]) -> tuple[Formula, Formula]:
        """How often a loop runs is not known, but only another loop can answer a long one."""
        logic = self._logic
        loops = [each for each in meetings if each.loop is not None]
        long_loops = [each for each in loops if each.loop and not _may_be_short(each.loop)]

        def surplus(
            mine: Callable[[_Meeting], Formula], theirs: Callable[[_Meeting], Formula]
        ) -> Formula:
            return logic.any_of(
                logic.without(logic.any_of(map(mine, calls)), logic.any_of(map(theirs, answers)))
                for calls, answers in ((meetings, meetings), (long_loops, loops))
            )

        return surplus(self._only_first, self._only_second), surplus(
            self._only_second, self._only_first
        )

    def _is_one_sided(self, meetings: Sequence[_Meeting]) -> bool:
        """Whether the same rank makes every extra call, so that there is nothing to count."""
        return not any(map(self._only_first, meetings)) or not any(map(self._only_second, meetings))

    def _balances(self, meetings: Sequence[_Meeting]) -> bool:
        if self._is_one_sided(meetings):
            return all(each.first == each.second for each in meetings)
        return self._imbalance(meetings) == (FALSE, FALSE)

    def _surplus(self, meetings: list[_Meeting]) -> list[_Meeting]:
        """The calls of one kind that are left over once those that answer each other are gone."""
        if self._is_one_sided(meetings):
            return meetings
        if self._balances(meetings):
            return []
        left = self._without_pairs(meetings)
        for length in range(2, len(left) if len(left) <= _MOST_COMPARED else 0):
            start = 0
            while start + length <= len(left):
                if self._balances(left[start : start + length]):
                    del left[start : start + length]
                else:
                    start += 1
        more, fewer = self._imbalance(left)
        possible = self._logic.possible
        return [
            each
            for each in left
            if possible(self._only_first(each), more) or possible(self._only_second(each), fewer)
        ]

    def _without_pairs(self, meetings: list[_Meeting]) -> list[_Meeting]:
        """Pairs off the calls in the two arms of one `if`, first with first."""
        left: list[_Meeting] = []
        for meeting in meetings:
            sites = {guard.site for guard in meeting.sync.guards[-1:]}
            partners = (
                each
                for each in left
                if sites & {guard.site for guard in each.sync.guards}
                and not (each.is_repeated or meeting.is_repeated)
                and self._balances([each, meeting])
            )
            if (partner := next(partners, None)) is not None:
                left.remove(partner)
            else:
                left.append(meeting)
        return left

    def _out_of_order(self, meetings: list[_Meeting]) -> list[_Meeting]:
        """With equal counts, finds a call that one rank makes while the other makes another."""
        if any(each.is_repeated and each.first != each.second for each in meetings):
            return []
        logic = self._logic
        # Each state is the rank that is ahead, and the calls at which it waits for the other.
        states: dict[tuple[int, tuple[_Meeting, ...]], Formula] = {(0, ()): TRUE}
        for meeting in meetings:
            for rank, comes in enumerate((meeting.first, meeting.second)):
                following: dict[tuple[int, tuple[_Meeting, ...]], Formula] = defaultdict(int)
                for (ahead, waiting), when in states.items():
                    if (stays := logic.without(when, comes)) != FALSE:
                        following[ahead, waiting] = logic.either(following[ahead, waiting], stays)
                    if (goes := logic.both(when, comes)) == FALSE:
                        continue
                    if not waiting or ahead == rank:
                        state = (rank, (*waiting, meeting))
                    elif waiting[0].sync.kind == meeting.sync.kind:
                        state = (ahead if waiting[1:] else 0, waiting[1:])
                    else:
                        uneven = (
                            each
                            for each in (*waiting, meeting, *meetings)
                            if each.first != each.second
                        )
                        return [next(uneven)]
                    following[state] = logic.either(following[state], goes)
                states = following
                if len(states) > _MOST_COMPARED:
                    return []
        return []
