"""Where the machine is: in which run and call, and under which condition."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import libcst as cst

from raylint.analysis.trace.logic import DIVERGENT, FALSE, RANK, TRUE, Formula, Logic
from raylint.analysis.trace.runs import Run, Side
from raylint.analysis.trace.steps import Context, Execution, Frame, Guard, Jump, Step
from raylint.analysis.trace.timeline import Timeline
from raylint.analysis.trace.values import Scope, Value, next_serial
from raylint.source.parsing import Site

Result = TypeVar("Result")
_new_tuple = tuple.__new__
"""Twice as fast as a named tuple's own constructor, for what is made at every expression."""


class Control:
    def __init__(self, scope: Scope) -> None:
        self.logic = Logic()
        self.timeline = Timeline()
        self.run = Run(Side.DRIVER, self.logic, self.timeline)
        self.path: Formula = TRUE
        """The condition under which the present code runs."""
        self.context = Context(Frame(scope))
        self.jumps: list[Jump] = []
        self.is_recording = True
        """False in imported modules, and while a loop is run only to learn what it changes."""
        self.last_recorded = 0
        """A time. No rule can see how an object that was made since then has changed."""

    def record(self, step: Step) -> None:
        if self.is_recording:
            self.run.steps.append(step)
            self.last_recorded = step.time

    def record_execution(
        self, node: cst.CSTNode, path: Formula, start: int, value: Value | None = None
    ) -> None:
        if self.is_recording:
            end = self.last_recorded = next_serial()
            fields = (node, path, self.context, start, end, value)
            self.run.executions.append(_new_tuple(Execution, fields))

    @property
    def frame(self) -> Frame:
        return self.context.frame

    def site(self, node: cst.CSTNode) -> Site:
        return _new_tuple(Site, (self.context.frame.scope.file, node))

    @property
    def is_off_rank_zero(self) -> bool:
        logic, path = self.logic, self.path
        return bool(logic.variance(path) & RANK) and logic.on_lane(path, 0) == FALSE

    def under(self, condition: Formula, site: Site, work: Callable[[], Result]) -> Result | None:
        """Does the work on the paths where the condition holds, if there are any."""
        before, context, logic = self.path, self.context, self.logic
        path = logic.both(before, condition)
        if path == FALSE:
            return None
        if path != before and logic.variance(condition) & DIVERGENT:
            guard = Guard(site, context.frame, before, condition)
            self.context = context._replace(guards=(*context.guards, guard))
        self.path, earlier_jumps = path, len(self.jumps)
        result = work()
        self.context = context
        self.rejoin(before, earlier_jumps)
        return result

    def jump(self, node: cst.CSTNode) -> None:
        self.jumps.append(Jump(type(node), self.path, self.context.guards, self.site(node)))
        self.path = FALSE

    def land(self, since: int, *kinds: type[cst.CSTNode]) -> list[Jump]:
        """Ends the jumps of these kinds that were made since there were `since` of them."""
        recent = self.jumps[since:]
        self.jumps[since:] = [jump for jump in recent if jump.kind not in kinds]
        return [jump for jump in recent if jump.kind in kinds]

    def rejoin(self, path: Formula, since: int) -> None:
        """Goes on with `path`, less whatever has jumped away and not yet landed."""
        for jump in self.jumps[since:]:
            path = self.logic.without(path, jump.path)
        self.path = path
