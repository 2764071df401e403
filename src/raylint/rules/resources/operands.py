"""The tensors that a step computes with: where each is written, where it lies, and its shape."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from raylint.analysis.trace.devices import MOVES
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Arguments, Call, Operation, Step
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    Function,
    Kind,
    Obj,
    Place,
    Unknown,
    Value,
    exact_items,
    kind_of,
    options_of,
)
from raylint.knowledge import gpus
from raylint.knowledge.tensors import SHAPE_KEEPING, TENSOR_NAMESPACES
from raylint.source.parsing import Site


class Operand(NamedTuple):
    value: Value
    site: Site | None
    """Where it is written, if it can be moved there."""

    @property
    def origin(self) -> Site | None:
        """The call that put it on its device, or the loop that gave its batch."""
        for each in history(self.value):
            if (
                type(each) is Unknown
                and each.device
                and (each.device.site or each.how is How.BATCH)
            ):
                return each.device.site or each.site
        return None


def computations(run: Run) -> Iterator[Call | Operation]:
    """The operators and outside calls, less a wrapper's own call of the model inside it."""
    seen: set[Arguments] = set()
    for step in run.steps:
        if type(step) is Operation:
            yield step
        elif type(step) is Call and type(step.callee) is not Function and step.args not in seen:
            seen.add(step.args)
            yield step


def operands_of(step: Step) -> list[Operand]:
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


def places_of(value: Value) -> set[Place | None]:
    """Where each thing that it may be lies; None for one that is no tensor, or is not known."""
    return {
        each.device.place
        if type(each) is Unknown and each.device and each.kind in (Kind.TENSOR, Kind.ANY)
        else None
        for each in options_of(value)
    }


def is_module_call(call: Call) -> bool:
    is_module = type(call.receiver) is Obj and call.receiver.is_module
    return is_module and call.method in ("__call__", "forward")


def operation_name(call: Call) -> str:
    """The last name of the torch function, tensor method or loss module that is called."""
    if type(call.receiver) is Obj:
        made = call.receiver.made_by
        is_layer = made is not None and made.name.startswith("torch.nn.") and is_module_call(call)
        return made.name.rpartition(".")[2] if made is not None and is_layer else ""
    namespace, _, name = call.name.rpartition(".")
    return call.method or (name if namespace in TENSOR_NAMESPACES else "")


def has_dimensions(value: Value) -> bool:
    """Whether it is known not to be a 0-dim tensor, which works beside a tensor on any device."""
    if type(value) is not Unknown:
        return all(type(each) is Unknown and has_dimensions(each) for each in options_of(value))
    if value.is_scalar is not None:
        return not value.is_scalar
    call = value.made_by
    name = call.method or call.name.rpartition(".")[2] if call is not None else ""
    if value.how is How.BATCH or name in gpus.GIVES_DIMENSIONS:
        return True
    if value.how is How.SUBSCRIPT:
        whole, index = value.inputs[0], value.inputs[-1]
        is_picked_by_tensor = kind_of(index) is Kind.TENSOR and has_dimensions(index)
        return is_picked_by_tensor or (type(whole) is Unknown and whole.how is How.BATCH)
    keeps_shape = (
        name in SHAPE_KEEPING or name in MOVES or value.how in (How.OPERATOR, How.ATTRIBUTE)
    )
    return keeps_shape and any(type(v) is Unknown and has_dimensions(v) for v in value.inputs)
