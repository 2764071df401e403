"""Where a tensor that was left on the CPU meets a model that Ray has put on a GPU."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import libcst as cst

from raylint.analysis.libraries.devices import MOVES
from raylint.analysis.libraries.networks import DDP, PREPARE_MODEL, WRAPPED, submodules
from raylint.analysis.machine.attributes import own_method
from raylint.analysis.trace import Arguments, Call, Operation, Read, Run, Step
from raylint.analysis.values import (
    Function,
    Kind,
    Obj,
    Place,
    Seq,
    Unknown,
    Value,
    exact_items,
    fixed,
    history,
    inputs_of,
    made_by,
    options_of,
)
from raylint.knowledge import gpus
from raylint.knowledge.tensors import LOSS_FUNCTIONS, SHAPE_KEEPING, TENSOR_NAMESPACES
from raylint.source.parsing import Site


class Operand(NamedTuple):
    value: Value
    site: Site | None
    """Where it is written, if it can be moved there."""

    @property
    def origin(self) -> Site | None:
        """The call that put it on its device, or the loop that gave its batch."""
        for each in history(self.value):
            if type(each) is Unknown and each.device and (each.device.site or each.how == "batch"):
                return each.device.site or each.site
        return None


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
    survey, gpu_is_there = _Survey(run), run.logic.fact(("CUDA is available", True))
    found: dict[Site, Mismatch] = {}
    others: dict[Site, list[Step]] = defaultdict(list)
    for step in _computations(run):
        if run.logic.possible(step.path, gpu_is_there):
            mismatch = survey.mismatch_at(step)
            if mismatch is None:
                others[step.site].append(step)
            elif "RuntimeError" not in step.context.caught:
                found.setdefault(step.site, mismatch)
    return [
        each._replace(is_on_every_visit=all(map(_is_all_on_gpu, others[site])))
        for site, each in found.items()
    ]


def _computations(run: Run) -> Iterator[Call | Operation]:
    """The operators and outside calls, less a wrapper's own call of the model inside it."""
    seen: set[Arguments] = set()
    for step in run.steps:
        if type(step) is Operation:
            yield step
        elif type(step) is Call and type(step.callee) is not Function and step.args not in seen:
            seen.add(step.args)
            yield step


def _operands(step: Step) -> list[Operand]:
    site, node = step.site, step.site.node
    if type(step) is Operation:
        sides: list[cst.CSTNode | None] = [None, None]
        if isinstance(node, cst.BinaryOperation):
            sides = [node.left, node.right]
        elif isinstance(node, cst.Comparison):
            sides = [node.left, node.comparisons[0].comparator]
        elif isinstance(node, cst.AugAssign):
            sides = [None, node.value]
        return [
            Operand(v, site.at(n) if n else None)
            for v, n in zip(step.operands, sides, strict=False)
        ]
    if type(step) is not Call:
        return []
    found = []
    if type(step.receiver) is Unknown and isinstance(
        func := getattr(node, "func", None), cst.Attribute
    ):
        # An in-place method would change the moved copy.
        found.append(
            Operand(step.receiver, None if step.method.endswith("_") else site.at(func.value))
        )
    given = [(value, step.argument_node("", i)) for i, value in enumerate(step.args.positional)]
    given += [(value, step.argument_node(name)) for name, value in step.args.keywords.items()]
    for value, argument in given:
        found += _unpacked(value, site.at(argument.value) if argument else None)
    return found


def _unpacked(value: Value, site: Site | None) -> Iterator[Operand]:
    items = exact_items(value)
    if items is None:
        yield Operand(value, site)
        return
    written = site.node.elements if site and isinstance(site.node, cst.List | cst.Tuple) else ()
    is_spelled_out = len(written) == len(items) and all(type(e) is cst.Element for e in written)
    for index, item in enumerate(items):
        yield Operand(item, site.at(written[index].value) if site and is_spelled_out else None)


def _places(value: Value) -> set[Place | None]:
    """Where each thing that it may be lies; None for one that is no tensor, or is not known."""
    return {
        each.device.place
        if type(each) is Unknown and each.device and each.kind in (Kind.TENSOR, Kind.ANY)
        else None
        for each in options_of(value)
    }


def _is_all_on_gpu(step: Step) -> bool:
    operands = [each.value for each in _operands(step) if type(fixed(each.value)) is not str]
    return all(_places(value) == {Place.WORKER} for value in operands)


def _is_prepared_output(value: Value) -> bool:
    if _places(value) != {Place.WORKER}:
        return False
    return any(type(each) is Unknown and _is_from_prepared_model(each) for each in history(value))


def _is_from_prepared_model(value: Unknown) -> bool:
    placing = value.device.made_by if value.device is not None else None
    return value.how == "forward" and placing is not None and placing.name == PREPARE_MODEL


def _is_model_call(call: Call) -> bool:
    is_module = type(call.receiver) is Obj and call.receiver.is_module
    return is_module and call.method in ("__call__", "forward")


def _was_on_gpu(model_call: Call) -> bool:
    """By its output, since the model may have been moved again by the end of the run."""
    outputs = history(model_call.result, stop_at=frozenset({"forward"}))
    return any(type(each) is Unknown and _is_from_prepared_model(each) for each in outputs)


def _operation_name(call: Call) -> str:
    """The last name of the torch function, tensor method or loss module that is called."""
    if type(call.receiver) is Obj:
        made = call.receiver.made_by
        is_layer = made is not None and made.name.startswith("torch.nn.") and _is_model_call(call)
        return made.name.rpartition(".")[2] if made is not None and is_layer else ""
    namespace, _, name = call.name.rpartition(".")
    return call.method or (name if namespace in TENSOR_NAMESPACES else "")


def _is_loss(name: str) -> bool:
    is_loss = name in LOSS_FUNCTIONS or name.endswith(("_loss", "Loss"))
    return is_loss and name not in gpus.LOSSES_WITH_CPU_ARGUMENTS


def _has_dimensions(value: Value) -> bool:
    """Whether it is known not to be a 0-dim tensor, which works beside a tensor on any device."""
    if type(value) is not Unknown:
        return all(type(each) is Unknown and _has_dimensions(each) for each in options_of(value))
    if value.is_scalar is not None:
        return not value.is_scalar
    call = value.made_by
    name = call.method or call.name.rpartition(".")[2] if call is not None else ""
    if value.how == "batch" or name in gpus.GIVES_DIMENSIONS:
        return True
    if value.how == "[]":
        whole = value.inputs[0]
        return type(whole) is Unknown and whole.how == "batch"
    keeps_shape = name in SHAPE_KEEPING or name in MOVES or not value.how[:1].isalpha()
    return keeps_shape and any(type(v) is Unknown and _has_dimensions(v) for v in value.inputs)


class _Survey:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._is_alone = run.job is not None and run.job.worker_count == 1
        self._calls = run.calls()
        prepared = {part for call in run.calls(PREPARE_MODEL) for part in submodules(call.result)}
        self._model_calls = {
            call
            for call in self._calls
            if call.receiver in prepared and _is_model_call(call) and _was_on_gpu(call)
        }
        self._model_sites = {call.site for call in self._model_calls}

    def mismatch_at(self, step: Call | Operation) -> Mismatch | None:
        if any(outer.site in self._model_sites for outer in step.stack() if outer is not step):
            return None
        if type(step) is Call and step in self._model_calls and not _is_loss(_operation_name(step)):
            strays = self._stray_inputs(step)
            return Mismatch(step, strays, is_input=True) if strays else None
        if isinstance(step, Operation):
            name, needs_dimensions = "", True
        else:
            name = _operation_name(step)
            needs_dimensions = name in gpus.ELEMENTWISE
            if not (needs_dimensions or name in gpus.SAME_DEVICE or _is_loss(name)):
                return None
        operands = _operands(step) + (self._weights(step) if name.endswith("Loss") else [])
        strays = [
            each
            for each in operands
            if self._is_left_on_cpu(each.value)
            and (_has_dimensions(each.value) or not needs_dimensions)
        ]
        is_mixed = strays and any(_is_prepared_output(each.value) for each in operands)
        return Mismatch(step, strays, is_input=False) if is_mixed else None

    def _stray_inputs(self, call: Call) -> list[Operand]:
        model = call.receiver
        if type(model) is not Obj:
            return []
        if WRAPPED in model.slots and not (self._is_alone and model.type_name == DDP):
            return []
        strays = [each for each in _operands(call) if self._is_left_on_cpu(each.value)]
        inner = options_of(model.slots.get(WRAPPED, model))
        if any(own_method(each, "forward") for each in inner):
            return [each for each in strays if self._reaches_weights(call, each.value)]
        return strays if len(call.args.values) == 1 else strays[:1]

    def _reaches_weights(self, call: Call, tensor: Value) -> bool:
        """Whether the project's own `forward` gives it, unmoved, to a layer or a parameter."""
        for step in _computations(self._run):
            is_inside = step.site != call.site and any(s.site == call.site for s in step.stack())
            values = self._given_to_weights(step) if is_inside else []
            if any(_places(value) == {Place.CPU} and tensor in history(value) for value in values):
                return True
        return False

    def _given_to_weights(self, step: Call | Operation) -> list[Value]:
        values = [each.value for each in _operands(step)]
        if isinstance(step, Call) and step in self._model_calls:
            return [] if step.receiver and own_method(step.receiver, "forward") else values[:1]
        is_arithmetic = isinstance(step, Operation) or _operation_name(step) in gpus.SAME_DEVICE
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
        given = [(made.args.keywords.get(k), made.argument_node(k)) for k in gpus.LOSS_WEIGHTS]
        is_workers_own = made in self._calls
        return [
            Operand(value, made.site.at(node.value) if node and is_workers_own else None)
            for value, node in given
            if value is not None
        ]

    def _is_left_on_cpu(self, value: Value) -> bool:
        if _places(value) != {Place.CPU}:
            return False
        if any(type(each) is Unknown and each.is_scalar for each in options_of(value)):
            return False
        pending, seen = [value], {value}
        while pending:
            current = pending.pop()
            if self._may_be_elsewhere(current):
                return False
            if current.made_by is None or current.made_by.method not in MOVES:
                earlier = [each for each in inputs_of(current) if each not in seen]
                earlier = [v for v in earlier if type(v) is Seq or Place.CPU in _places(v)]
                seen.update(earlier)
                pending += earlier
        return True

    def _may_be_elsewhere(self, tensor: Value) -> bool:
        """Whether it may have got to a GPU in a way that its `device` does not show."""
        if tensor in self._held_by_modules or tensor in self._moved_in_place:
            return True
        call = tensor.made_by
        if call is None:
            return False
        in_device_block = any(made_by(each, "torch.device") for each in call.context.managers)
        is_converted = call.method in ("type", "type_as") or (
            call.name == "torch.as_tensor" and Place.WORKER in _places(call.args.first or tensor)
        )
        is_parameter = call.name == "torch.nn.Parameter"
        return in_device_block or is_converted or is_parameter or _is_model_call(call)

    @cached_property
    def _held_by_modules(self) -> set[Value]:
        """Parameters, buffers and layers, which move with their module."""
        reads = (step for step in self._run.steps if type(step) is Read)
        slots = (
            read.receiver.slots.get(read.name)
            for read in reads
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
