"""What is known of a torch module, and of the wrapper around it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from raylint.analysis.trace.provenance import inputs_of, reachable
from raylint.analysis.trace.steps import Arguments
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    REST,
    Choice,
    Dict,
    Holder,
    Obj,
    Seq,
    Unknown,
    Value,
    is_none,
    options_of,
)


def submodules(model: Value) -> Iterator[Value]:
    """The model, and every module that it is known to hold."""
    return filter(is_module, reachable([model], _held))


def is_module(value: Value | None) -> bool:
    return type(value) is Obj and value.is_module


def _held(value: Value) -> Iterable[Value]:
    if isinstance(value, Holder) and (isinstance(value, Seq | Dict) or is_module(value)):
        return value.slots.values()
    return options_of(value) if type(value) is Choice else ()


def models_behind(loss: Value) -> list[Obj]:
    """The modules through whose forward pass the gradient of this value flows."""
    sources = (each for each in reachable([loss], _gradient_inputs) if type(each) is Unknown)
    models = (each.inputs[0] for each in sources if each.how is How.FORWARD)
    return [each for each in models if type(each) is Obj]


def _gradient_inputs(value: Value) -> Sequence[Value]:
    is_cut = value.made_by is not None and value.made_by.method in ("detach", "item", "numpy")
    return () if is_cut else inputs_of(value)


def wrapper_option(wrapper: Obj, name: str) -> Value | None:
    """What the wrapper was told, directly or through Ray."""
    args = wrapper.made_by.args if wrapper.made_by is not None else Arguments()
    options = args.keywords.get("parallel_strategy_kwargs")
    if type(options) is Dict:
        return options.slots.get(name) or options.slots.get(REST)
    return args.get(name) if is_none(options) else options
