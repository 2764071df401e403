"""The GPUs that a worker names by number."""

from __future__ import annotations

import enum
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import libcst as cst

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.effects import calls_by_node
from raylint.analysis.queries.guards import tests_around
from raylint.analysis.queries.ranks import lanes_reaching
from raylint.analysis.trace.defaults import with_defaults
from raylint.analysis.trace.devices import is_move
from raylint.analysis.trace.logic import FALSE, RANK, RANK_TRACE, Formula
from raylint.analysis.trace.networks import is_module
from raylint.analysis.trace.provenance import history, inputs_of, reachable
from raylint.analysis.trace.runs import Job, Run
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    NONE,
    Const,
    Device,
    Dict,
    Kind,
    Obj,
    Place,
    Text,
    Unknown,
    Value,
    default_of,
    exact_items,
    fixed,
    kind_of,
    made_by,
    options_of,
)
from raylint.knowledge import gpus as known
from raylint.knowledge.known import FRAMEWORKS, KNOWN
from raylint.knowledge.libraries.ray import PREPARE_MODEL
from raylint.knowledge.libraries.torch import DDP_CLASS, FSDP_CLASS
from raylint.knowledge.processes import VARIABLE_GETTERS
from raylint.source.parsing import Site
from raylint.source.tree import walk

_DEVICE = "torch.device"


class Fault(enum.Enum):
    SAME_GPU = enum.auto()
    WORLD_RANK = enum.auto()
    SPREAD = enum.auto()


class WrongDevice(NamedTuple):
    fault: Fault
    call: Call
    value: Value
    """What the call is given."""
    written: Site | None
    """The expression that names the device, if it is in the worker's code."""
    text: str = ""


class Devices:
    def __init__(self, run: Run, job: Job) -> None:
        self._run, self._job = run, job

    def wrong(self) -> Iterator[WrongDevice]:
        for call in self._run.replay(self._run.calls()):
            path = self._run.logic.both(call.path, self._job.several)
            for value in self._named_by(call):
                for gate, option in cases_of(self._run, value, path):
                    if found := self._judge(call, value, option, gate):
                        if not _asks_how_many(call, found.written):
                            yield found
                        break
            placing = call.args.keywords.get("device_map")
            for gate, option in cases_of(self._run, placing, path):
                text = fixed(with_defaults(self._run.logic, option, gate))
                if (
                    text in known.SPREADING_MAPS
                    and self._is_shared(gate)
                    and self._is_trained(call)
                ):
                    yield WrongDevice(Fault.SPREAD, call, option, self._own(option.site), text)

    def _named_by(self, call: Call) -> Iterator[Value]:
        args, name = call.args, call.name
        if name.startswith(known.ONLY_ASKS_ABOUT_A_DEVICE) or not (name or call.method):
            return
        given: list[Value | None] = [args.keywords.get("device"), args.keywords.get("device_id")]
        is_torchs = name.startswith("torch.") or name.partition(".")[0] in FRAMEWORKS
        if call.method in ("to", "cuda") and is_move(call):
            given = [args.get("device", 0)]
            is_torchs = call.method == "cuda" or is_module(call.receiver) or _may_be_a_tensor(call)
        elif name in known.CHOOSES_A_DEVICE:
            given, is_torchs = [args.first], True
        elif name == PREPARE_MODEL:
            given, is_torchs = [args.get("move_to_device", 1)], False
        elif name == DDP_CLASS:
            given = [*(exact_items(args.get("device_ids", 1)) or ())[:1]]
            given.append(args.keywords.get("output_device"))
        elif name == "torch.load" and not self._is_moved_on(call):
            given = [args.get("map_location", 1)]
        for placing in options_of(args.keywords.get("device_map")):
            is_whole = type(placing) is Dict and list(placing.slots) == [""]
            yield placing.slots[""] if type(placing) is Dict and is_whole else placing
        # To other code a number may be anything.
        yield from (each for each in given if each and (is_torchs or not _is_number(each)))

    def _judge(self, call: Call, whole: Value, option: Value, gate: Formula) -> WrongDevice | None:
        making = made_by(option, _DEVICE)
        parts = making.args.values if making is not None else [option]
        written = self._own(making.site if making else None)
        named = [parts[-1] if making else whole, option]
        parts = [with_defaults(self._run.logic, each, gate) for each in parts]
        if any(map(self._is_world_rank, (*named, parts[-1]))):
            is_on_gpu = len(parts) == 1 or fixed(parts[0]) == "cuda"
            site = written or _argument_holding(call, whole)
            is_reached = len(lanes_reaching(self._run, call.path)) > 1
            return (
                WrongDevice(Fault.WORLD_RANK, call, whole, site)
                if is_on_gpu and is_reached
                else None
            )
        if any(map(_is_the_workers_own, options_of(whole))):
            return None  # The fixed one is the fallback for a run without Ray.
        if len(parts) == 1 and making is not None:
            # Each option of its argument has made a device of its own.
            cases = cases_of(self._run, parts[0], gate)
            parts = [with_defaults(self._run.logic, cases[0][1], gate)] if len(cases) == 1 else []
        index = _fixed_index(parts)
        if index is None or not self._is_shared(gate) or self._is_a_fallback(call):
            return None
        is_literal = type(option) is Const and option.is_literal
        written = written or self._own(option.site if is_literal else None)
        return WrongDevice(
            Fault.SAME_GPU, call, making.args.values[-1] if making else option, written, index
        )

    def _is_a_fallback(self, call: Call) -> bool:
        """Whether the same code is given a device that is not fixed, in the cases where this is."""
        alike = calls_by_node(self._run)[call.site.node]
        others = (each for each in alike if not self._run.logic.possible(each.path, call.path))
        given = (
            option for each in others for v in self._named_by(each) for option in options_of(v)
        )
        return any(type(each) is Unknown or _is_the_workers_own(each) for each in given)

    def _is_shared(self, gate: Formula) -> bool:
        """Whether all ranks come to it, in the ordinary course of things."""
        logic = self._run.logic
        gate = logic.barring_errors(gate)
        if logic.variance(gate) & RANK_TRACE and not logic.variance(gate) & RANK:
            return False
        return gate != FALSE and all(logic.possible(gate, lane) for lane in logic.lanes)

    def _own(self, site: Site | None) -> Site | None:
        return site if site is not None and site.node in self._evaluated else None

    @cached_property
    def _evaluated(self) -> set[cst.CSTNode]:
        return {each.node for each in self._run.executions}

    @cached_property
    def _world_ranks(self) -> set[Value]:
        """The constants that stand for it on each rank, also as text. Arithmetic makes new ones."""
        found: set[Value] = set()
        for node, _, context, _, _, value in self._run.executions:
            if type(node) is cst.Attribute and (owner := context.frame.values.get(node.value)):
                name = f"{owner.type_name}.{node.attr.value}"
                if name in KNOWN.rank_attributes and _is_of_the_world(name):
                    found.update(options_of(value))
        for call in self._run.calls():
            first = call.args.first or NONE
            is_source = call.name in KNOWN.rank_calls and _is_of_the_world(call.name)
            is_variable = call.name in VARIABLE_GETTERS and fixed(first) == "RANK"
            is_converted = call.name in ("builtins.int", "builtins.str") and found.issuperset(
                options_of(first)
            )
            if is_source or is_variable or is_converted:
                found.update(each for each in options_of(call.result) if type(each) is Const)
        return found

    def _is_world_rank(self, value: Value) -> bool:
        if type(value) is Text and len(value.parts) == 2 and fixed(value.parts[0]) == "cuda:":
            value = value.parts[1]
        if type(value) is Unknown and value.how is How.FORMAT and len(value.inputs) == 1:
            value = value.inputs[0]
        options = options_of(value)
        return len(options) > 1 and self._world_ranks.issuperset(options)

    def _is_moved_on(self, load: Call) -> bool:
        """Whether what is loaded is then moved, or copied into a model."""
        later = (call for call in self._run.calls() if call.time > load.time)
        moving = (
            c
            for c in later
            if is_move(c) or c.method == "load_state_dict" or c.name == PREPARE_MODEL
        )
        return any(load.result in _sources([c.receiver or NONE, *c.args.values]) for c in moving)

    def _is_trained(self, loading: Call) -> bool:
        """Whether the model is then wrapped for data parallelism, or given to a trainer that is."""
        if self._job.has_its_own_loop:
            return True
        for call in self._run.calls():
            owner = call.name.removesuffix("().__init__")
            is_trainer = f"{owner}().train" in KNOWN.loops
            is_preparing = call.name.partition(".")[0] in FRAMEWORKS and call.name.endswith(
                (".prepare", ".initialize")
            )
            if is_trainer or is_preparing or call.name in (PREPARE_MODEL, DDP_CLASS, FSDP_CLASS):
                given = (
                    call.args.values
                    if is_preparing
                    else [call.args.get("model", 0) or call.args.first or NONE]
                )
                if loading.result in _sources(given):
                    return True
        return False


def _sources(values: list[Value]) -> set[Value]:
    def earlier(value: Value) -> list[Value]:
        if type(value) is Obj:
            return list(value.slots.values()) if value.is_module else []
        return [] if type(value) is Unknown and value.how is How.FORWARD else list(inputs_of(value))

    return set(reachable(values, earlier))


def _is_the_workers_own(device: Value) -> bool:
    making = made_by(device, _DEVICE)
    by_rank = any(
        each.variance & RANK_TRACE for each in (making.args.values if making else [device])
    )
    return by_rank or (type(device) is Device and device.place is Place.WORKER)


def _is_of_the_world(source: str) -> bool:
    return re.search("local|node", source.rpartition(".")[2]) is None


def _is_number(value: Value) -> bool:
    return any(
        kind_of(each) is Kind.NUMBER or type(fixed(default_of(each))) is int
        for each in options_of(value)
    )


def _may_be_a_tensor(move: Call) -> bool:
    return kind_of(move.result) is Kind.TENSOR or any(
        type(each) is Unknown and each.how is How.BATCH for each in history(move.receiver or NONE)
    )


def _fixed_index(parts: list[Value]) -> str | None:
    """`cuda:0` for that text, for 0, and for the two arguments of `torch.device`."""
    pieces = [each for part in parts for each in (part.parts if type(part) is Text else [part])]
    if not pieces or any(type(each) is not Const or each.variance for each in pieces):
        return None
    text = (":" if len(parts) > 1 else "").join(str(fixed(each)) for each in pieces)
    text = f"cuda:{text}" if len(pieces) == 1 and type(fixed(pieces[0])) is int else text
    return text if re.fullmatch(r"cuda:\d+", text) else None


def _argument_holding(call: Call, value: Value) -> Site | None:
    nodes = walk(call.site.node)
    node = next((each for each in nodes if call.frame.values.get(each) is value), None)
    return call.site.at(node) if node is not None else None


def _asks_how_many(call: Call, written: Site | None) -> bool:
    """Code that counts the visible GPUs first may know that it sees only its own."""
    sites = [*(step.site for step in call.stack()), *filter(None, [written])]
    tests = (site.at(test) for site in sites for test, _ in tests_around(site))
    return any("device_count" in test.source for test in tests)
