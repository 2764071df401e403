"""Where a tensor that was left on the CPU meets a model that Ray has put on a GPU."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import libcst as cst

from raylint.analysis.trace.devices import MOVES, cuda_is_available
from raylint.analysis.trace.members import own_method
from raylint.analysis.trace.networks import submodules
from raylint.analysis.trace.provenance import history, inputs_of, reachable
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Call, Operation, Read, Step
from raylint.analysis.trace.tags import How, Slot
from raylint.analysis.trace.values import Obj, Place, Seq, Unknown, Value, fixed, options_of
from raylint.knowledge import gpus
from raylint.knowledge.libraries.ray import PREPARE_MODEL
from raylint.knowledge.libraries.torch import DDP
from raylint.knowledge.tensors import LOSS_FUNCTIONS
from raylint.rules.resources.operands import (
    Operand,
    computations,
    has_dimensions,
    is_module_call,
    operands_of,
    operation_name,
    places_of,
)
from raylint.source.parsing import Site


class Mismatch(NamedTuple):
    step: Step
    strays: list[Operand]
    """The tensors that are on the CPU."""
    is_input: bool
    """Whether they go into the model, rather than meet its output."""
    is_on_every_visit: bool = True
    """False if the same expression also runs with values that must not be moved."""


def mismatches(run: Run) -> list[Mismatch]:
    """The first at each place."""
    if not run.calls(PREPARE_MODEL):
        return []
    survey, gpu_is_there = _Survey(run), cuda_is_available(run)
    found: dict[Site, Mismatch] = {}
    others: dict[Site, list[Step]] = defaultdict(list)
    for step in run.replay(computations(run)):
        if run.logic.possible(step.path, gpu_is_there):
            mismatch = survey.mismatch_at(step)
            if mismatch is None:
                others[step.site].append(step)
            elif "RuntimeError" not in step.context.caught:
                found.setdefault(step.site, mismatch)
    unmixed = [step for steps in others.values() for step in steps]
    return [
        each._replace(is_on_every_visit=all(map(_is_all_on_gpu, _also_moved(each, unmixed))))
        for each in found.values()
    ]


def _also_moved(mismatch: Mismatch, steps: list[Step]) -> list[Step]:
    """Those at the same place and, where a loss's own weights are moved, its other calls."""
    first = mismatch.step
    given = {each.value for each in operands_of(first)}
    moves_weights = any(each.value not in given for each in mismatch.strays)
    loss = first.receiver if type(first) is Call and moves_weights else None
    return [
        step
        for step in steps
        if step.site == first.site or (loss and type(step) is Call and step.receiver is loss)
    ]


def _is_all_on_gpu(step: Step) -> bool:
    operands = [each.value for each in operands_of(step) if type(fixed(each.value)) is not str]
    return all(places_of(value) == {Place.WORKER} for value in operands)


def _is_prepared_output(value: Value) -> bool:
    if places_of(value) != {Place.WORKER}:
        return False
    return any(type(each) is Unknown and _is_from_prepared_model(each) for each in history(value))


def _is_from_prepared_model(value: Unknown) -> bool:
    placing = value.device.made_by if value.device is not None else None
    return value.how is How.FORWARD and placing is not None and placing.name == PREPARE_MODEL


def _was_on_gpu(model_call: Call) -> bool:
    """By its output, since the model may have been moved again by the end of the run."""
    outputs = history(model_call.result, stop_at=(How.FORWARD,))
    return any(type(each) is Unknown and _is_from_prepared_model(each) for each in outputs)


def _cpu_inputs(value: Value) -> list[Value]:
    if value.made_by is not None and value.made_by.method in MOVES:
        return []
    return [v for v in inputs_of(value) if type(v) is Seq or Place.CPU in places_of(v)]


def _is_loss(name: str) -> bool:
    is_loss = name in LOSS_FUNCTIONS or name.endswith(("_loss", "Loss"))
    return is_loss and name not in gpus.LOSSES_WITH_CPU_ARGUMENTS


class _Survey:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._is_alone = run.job is not None and run.job.worker_count == 1
        self._calls = run.calls()
        prepared = {part for call in run.calls(PREPARE_MODEL) for part in submodules(call.result)}
        self._model_calls = {
            call
            for call in self._calls
            if call.receiver in prepared and is_module_call(call) and _was_on_gpu(call)
        }
        self._model_sites = {call.site for call in self._model_calls}

    def mismatch_at(self, step: Call | Operation) -> Mismatch | None:
        if any(outer.site in self._model_sites for outer in step.stack() if outer is not step):
            return None
        if type(step) is Call and step in self._model_calls and not _is_loss(operation_name(step)):
            strays = self._stray_inputs(step)
            return Mismatch(step, strays, is_input=True) if strays else None
        if isinstance(step, Operation):
            name, needs_dimensions = "", True
        else:
            name = operation_name(step)
            needs_dimensions = name in gpus.ELEMENTWISE
            if not (needs_dimensions or name in gpus.SAME_DEVICE or _is_loss(name)):
                return None
        operands = operands_of(step) + (self._weights(step) if name.endswith("Loss") else [])
        strays = [
            each
            for each in operands
            if self._is_left_on_cpu(each.value)
            and (has_dimensions(each.value) or not needs_dimensions)
        ]
        is_mixed = strays and any(_is_prepared_output(each.value) for each in operands)
        return Mismatch(step, strays, is_input=False) if is_mixed else None

    def _stray_inputs(self, call: Call) -> list[Operand]:
        model = call.receiver
        if type(model) is not Obj:
            return []
        if Slot.WRAPPED in model.slots and not (self._is_alone and model.type_name == DDP):
            return []
        strays = [each for each in operands_of(call) if self._is_left_on_cpu(each.value)]
        inner = options_of(model.slots.get(Slot.WRAPPED, model))
        if any(own_method(each, "forward") for each in inner):
            return [each for each in strays if self._reaches_weights(call, each.value)]
        return strays if len(call.args.values) == 1 else strays[:1]

    def _reaches_weights(self, call: Call, tensor: Value) -> bool:
        """Whether the project's own `forward` gives it, unmoved, to a layer or a parameter."""
        for step in computations(self._run):
            is_inside = step.site != call.site and any(s.site == call.site for s in step.stack())
            values = self._given_to_weights(step) if is_inside else []
            if any(
                places_of(value) == {Place.CPU} and tensor in history(value) for value in values
            ):
                return True
        return False

    def _given_to_weights(self, step: Call | Operation) -> list[Value]:
        values = [each.value for each in operands_of(step)]
        if isinstance(step, Call) and step in self._model_calls:
            return [] if step.receiver and own_method(step.receiver, "forward") else values[:1]
        is_arithmetic = isinstance(step, Operation) or operation_name(step) in gpus.SAME_DEVICE
        return values if is_arithmetic and not self._held_by_modules.isdisjoint(values) else []

    def _weights(self, step: Step) -> list[Operand]:
        """The class weights of a loss module that nothing has moved."""
        loss = step.receiver if type(step) is Call else None
        made = loss.made_by if loss is not None else None
        if (
            loss is None
            or made is None
            or loss in self._held_by_modules
            or loss in self._run.escaped
        ):
            return []
        for call in self._calls:
            is_moved = call.method in MOVES and call.receiver is loss
            if is_moved or (call.name and loss in call.args.values):
                return []
        if type(loss) is Obj and any(name in loss.slots for name in gpus.LOSS_WEIGHTS):
            return []
        given = [(made.args.keywords.get(k), made.argument_node(k)) for k in gpus.LOSS_WEIGHTS]
        is_workers_own = made in self._calls
        return [
            Operand(value, made.site.at(node.value) if node and is_workers_own else None)
            for value, node in given
            if value is not None
        ]

    def _is_left_on_cpu(self, value: Value) -> bool:
        if places_of(value) != {Place.CPU}:
            return False
        if any(type(each) is Unknown and each.is_scalar for each in options_of(value)):
            return False
        return not any(map(self._may_be_elsewhere, reachable([value], _cpu_inputs)))

    def _may_be_elsewhere(self, tensor: Value) -> bool:
        """Whether it may have got to a GPU in a way that its `device` does not show."""
        if tensor in self._held_by_modules or tensor in self._moved_in_place:
            return True
        call = tensor.made_by
        if call is None:
            return False
        return call.name == "torch.nn.Parameter" or is_module_call(call)

    @cached_property
    def _held_by_modules(self) -> set[Value]:
        """Parameters, buffers and layers, which move with their module."""
        reads = (step for step in self._run.steps if type(step) is Read)
        slots = (
            read.receiver.slots.get(read.name)
            for read in self._run.replay(reads)
            if type(read.receiver) is Obj and read.receiver.is_module
        )
        return {each for slot in slots for each in options_of(slot)}

    @cached_property
    def _moved_in_place(self) -> set[Value | None]:
        """What has a moved tensor stored into it: `batch[key] = batch[key].to(device)`."""
        found: set[Value | None] = set()
        for call in self._calls:
            statement = call.site.statement.node if call.method in MOVES else None
            for each in statement.targets if isinstance(statement, cst.Assign) else ():
                if isinstance(each.target, cst.Subscript | cst.Attribute):
                    found.add(call.frame.values.get(each.target.value))
        return found
