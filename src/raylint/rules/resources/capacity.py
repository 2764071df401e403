"""The machines that a job is known to run on, and how much fits on them."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from raylint.analysis.queries.guards import tests_around
from raylint.analysis.trace.defaults import is_stated
from raylint.analysis.trace.logic import FALSE
from raylint.analysis.trace.runs import Job, Program, Run, with_jobs
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import NONE, Value, default_of, fixed, is_none
from raylint.findings import Span
from raylint.knowledge.processes import INIT, SHUTDOWN
from raylint.project.clusters import NodeGroup

Resources = Mapping[str, float]
_ROUNDING = 1e-6


class Capacity(NamedTuple):
    groups: Sequence[NodeGroup]
    source: str
    """What describes it, for a message."""
    span: Span
    rests_on: Sequence[Value] = ()

    def total(self, resource: str) -> float:
        """Infinite if it is not known."""
        sizes = ((g.resources.get(resource, math.inf), g.most_nodes) for g in self.groups)
        return sum(each * nodes for each, nodes in sizes if each)

    def room(self, need: Resources, most_on_a_node: float = math.inf) -> float:
        """How many processes of that size it holds at its largest."""
        counts = ((min(_room_on(g, need), most_on_a_node), g.most_nodes) for g in self.groups)
        return sum(each * nodes for each, nodes in counts if each)

    def room_on_a_node(self, need: Resources) -> float:
        return max(_room_on(group, need) for group in self.groups)

    @property
    def gpu_nodes(self) -> float:
        return self.room({"GPU": 1}, most_on_a_node=1)


def _room_on(group: NodeGroup, need: Resources) -> float:
    room = math.inf
    for name, amount in need.items():
        if amount and (offered := group.resources.get(name)) is not None:
            # A share of a GPU must lie within one GPU.
            is_share = name == "GPU" and amount < 1
            fitting = offered * int(1 / amount + _ROUNDING) if is_share else offered / amount
            room = min(room, int(fitting + _ROUNDING))
    return room


def number(value: Value | None) -> float | None:
    """One that is fixed or has a stated default."""
    count = fixed(default_of(value)) if value is not None and is_stated(value) else None
    return count if isinstance(count, int | float) and 0 <= count < math.inf else None


def capacity_for(program: Program, job: Job) -> Capacity | None:
    """None unless all that describe it agree."""
    driver = next((r for r in program.runs if any(job in each.jobs for each in with_jobs(r))), None)
    starts = _starts_before(driver, job) if driver is not None else []
    if any(
        not is_none(call.args.keywords.get(k)) for call in starts for k in ("num_cpus", "num_gpus")
    ):
        return _local(driver, starts, job) if driver is not None else None
    if any(fixed(call.args.get("address", 0) or NONE, "") not in (None, "auto") for call in starts):
        return None
    clusters = job.clusters
    shapes = {
        each and repr([(g.most_nodes, g.resources) for g in each.groups]) for each in clusters
    }
    if len(shapes) != 1 or (cluster := clusters[0]) is None:
        return None
    return Capacity(
        cluster.groups,
        f"the cluster in {os.path.basename(cluster.span.path)}",
        cluster.groups[-1].span,
    )


def _starts_before(driver: Run, job: Job) -> list[Call]:
    starts: list[Call] = []
    for call in driver.calls(INIT, SHUTDOWN):
        if call.time < job.time and driver.logic.possible(call.path, job.path):
            starts = [*starts, call] if call.name == INIT else []
    return starts


def _local(driver: Run, starts: list[Call], job: Job) -> Capacity | None:
    start, logic = starts[0], driver.logic
    address = start.args.get("address", 0)
    is_local = is_none(address) or fixed(address) == "local"
    base = job.run.base if job.run is not None else job.path
    is_first = logic.without(base, start.path) == FALSE
    is_only = len(starts) == 1 and _is_behind_own_test(start)
    if not is_local or not (is_first or is_only):
        return None
    given = {"CPU": start.args.get("num_cpus"), "GPU": start.args.get("num_gpus")}
    known = {name: count for name, each in given.items() if (count := number(each)) is not None}
    node = NodeGroup("", start.site.span, 1, known)
    return Capacity(
        [node],
        "the cluster that ray.init() starts",
        node.span,
        [each for each in given.values() if each],
    )


def _is_behind_own_test(start: Call) -> bool:
    """Whether only `if not ray.is_initialized()` stands before it."""
    tests = [step.site.at(test) for step in start.stack() for test, _ in tests_around(step.site)]
    return all("is_initialized" in each.source or "__name__" in each.source for each in tests)
