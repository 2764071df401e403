"""What the traces of a job's scripts show about a node: who runs it, and what it holds."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import libcst as cst

from raylint.analysis.trace.provenance import inputs_of, reachable
from raylint.analysis.trace.runs import Job, Program, Run, Side
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import Choice, Const, Dict, Obj, Seq, Unknown, Value
from raylint.knowledge.known import TRAINER_NAMES
from raylint.knowledge.libraries.ray import RESULT

_PICKING = frozenset(
    f"builtins.{name}()"
    for name in ("max", "min", "sorted", "list", "next", "iter", "reversed", "enumerate", "zip")
)
_FROM_ANYWHERE = re.compile(
    r"$|ray\.(?:get|cloudpickle|remote)\b|(?:cloud)?pickle\.|copy\.|builtins\."
)
_A_TRAINERS_RESULT = re.compile(r"ray\.train\..*Trainer\.restore\(\)\.fit\(\)|.*\.from_path\(\)")
_TRIAL_RESULTS = re.compile(r"ray\.tune\.Tuner(?:\.restore)?\(\)\.(?:fit|get_results)\(\)")
_MAKES_A_CHECKPOINT = re.compile(
    r"ray\..*(?:Checkpoint(?:\.from_\w+)?\(\)|\.get_(?:best_|last_)?checkpoint\(\)"
    r"|\.(?:best_)?checkpoint)"
)


class Evidence:
    def __init__(self, programs: Sequence[Program]) -> None:
        self.programs = programs
        self.runs = [run for program in programs for run in program.all_runs()]
        self._calls: dict[cst.CSTNode, list[tuple[Run, Call]]] = defaultdict(list)
        self._values: dict[cst.CSTNode, list[Value]] = defaultdict(list)
        for run in self.runs:
            for call in run.calls():
                self._calls[call.site.node].append((run, call))
            for each in run.executions:
                if each.value is not None:
                    self._values[each.node].append(each.value)
        self.launches = [(run, job) for run in self.runs for job in run.jobs if job.call]
        self.trainers = [job for _, job in self.launches if not job.is_tuning]
        self.tuners = [job for _, job in self.launches if job.is_tuning]

    def calls(self, node: cst.CSTNode) -> list[Call]:
        return [call for _, call in self._calls.get(node, ())]

    def runs_of(self, call: cst.CSTNode) -> list[tuple[Run, Call]]:
        """Leaves out the runs of a function that nothing was seen to call."""
        return [(run, each) for run, each in self._calls.get(call, ()) if _is_real(run)]

    def sides(self, call: cst.CSTNode) -> set[Side]:
        return {run.side for run, _ in self.runs_of(call)}

    def values(self, node: cst.CSTNode) -> list[Value]:
        return self._values.get(node, [])

    def origins(self, node: cst.CSTNode) -> list[Value]:
        return [origin for value in self.values(node) for origin in origins_of(value)]

    def is_a_mystery(self, node: cst.CSTNode) -> bool:
        """True if it was never run, or if all that it holds comes from code that was not seen."""
        return Dict not in map(type, self.values(node)) and all(
            type(each) is Unknown and _FROM_ANYWHERE.match(each.type_name)
            for each in self.origins(node)
        )

    def is_sometimes_other(self, node: cst.CSTNode, is_wanted: Callable[[Value], bool]) -> bool:
        """Whether it was also seen to hold some other kind of object."""
        others = (each for each in self.origins(node) if not is_wanted(each))
        return any(
            type(each) is Obj
            or (type(each) is Unknown and not _FROM_ANYWHERE.match(each.type_name))
            for each in others
        )

    def jobs_of(self, trainer: Value) -> list[Job]:
        return [job for job in self.trainers if job.trainer is trainer]


def _is_real(run: Run) -> bool:
    if run.side is Side.DRIVER:
        return run.root is None or bool(run.jobs)
    return run.job is not None and run.job.call is not None


def origins_of(value: Value) -> Iterator[Value]:
    """What the value was picked out of, through choices, containers and the likes of `max`."""
    found = reachable([value], _picked_from)
    return (each for each in found if not _picked_from(each) and type(each) not in _CARRIERS)


_CARRIERS = (Const, Choice, Seq, Dict)


def _picked_from(value: Value) -> Sequence[Value]:
    if type(value) is not Unknown:
        return inputs_of(value) if type(value) in (Choice, Seq) else ()
    if value.how is How.SUBSCRIPT:
        whole = value.inputs[0]
        return inputs_of(whole) if type(whole) is Dict else [whole]
    is_picked = value.how in (How.ITEM, How.MERGED) or value.type_name in _PICKING
    return value.inputs if is_picked else ()


def owners_of(value: Value, *members: str) -> list[Value]:
    """For `x.member` and `x.member(...)`, the origins of `x`."""
    if type(value) is Unknown and value.is_from(How.ATTRIBUTE, *members):
        return list(origins_of(value.inputs[0]))
    call = value.made_by
    if call is not None and call.method in members and call.receiver is not None:
        return list(origins_of(call.receiver))
    return []


def storage_of(run_config: Call) -> Value | None:
    """Where it is told to store results, by the new keyword or the old one."""
    given = run_config.args.keywords
    return given.get("storage_path") or given.get("local_dir")


def is_trainer(value: Value) -> bool:
    made = value.type_name.removesuffix("()").removesuffix(".restore")
    is_built = type(value) is Obj or value.type_name.endswith(".restore()")
    return is_built and (made in TRAINER_NAMES or _is_trainer_of_the_project(value))


def _is_trainer_of_the_project(value: Value) -> bool:
    cls = value.cls if type(value) is Obj else None
    return cls is not None and not TRAINER_NAMES.isdisjoint(cls.outside_bases)


def is_trainers_result(value: Value) -> bool:
    name = value.type_name
    return name == RESULT or (name.startswith("ray.") and bool(_A_TRAINERS_RESULT.fullmatch(name)))


def is_trials_result(value: Value) -> bool:
    """A grid of results stands for each of them."""
    grids = [value, *owners_of(value, "get_best_result")]
    return any(_TRIAL_RESULTS.fullmatch(each.type_name) for each in grids)


def is_result(value: Value) -> bool:
    return is_trainers_result(value) or is_trials_result(value)


def is_checkpoint(value: Value) -> bool:
    holders = owners_of(value, "checkpoint", "best_checkpoints", "get_best_checkpoint")
    return bool(_MAKES_A_CHECKPOINT.fullmatch(value.type_name)) or any(map(is_result, holders))
