"""Datasets, and the functions that Ray Data is given to run on their rows and batches."""

from __future__ import annotations

from functools import partial

from raylint.analysis.machine.containers import merge_into
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import PACKAGES, models
from raylint.analysis.outside.results import opaque_result
from raylint.analysis.syntax.scopes import parameters_of
from raylint.analysis.trace.logic import DATA, LOCAL
from raylint.analysis.trace.members import home_of
from raylint.analysis.trace.runs import Transform
from raylint.analysis.trace.steps import Arguments, Call
from raylint.analysis.trace.values import (
    REST,
    Api,
    Class,
    Function,
    Partial,
    Unknown,
    Value,
    exact_items,
    is_none,
    is_own_code,
)
from raylint.knowledge import ray_data as known
from raylint.source.tree import dotted_name


def _typed(m: Machine, call: Call, type_name: str = known.DATASET) -> Unknown:
    result = opaque_result(m, call)
    result.type_name = type_name
    return result


@PACKAGES.register("ray")
def _source(m: Machine, call: Call) -> Value | None:
    is_source = known.SOURCE.fullmatch(call.name) or known.PREPROCESSING.fullmatch(call.name)
    return _typed(m, call) if is_source else None


@models(known.LAZY_CALLS, known.AGGREGATES, known.MATERIALIZING)
def _derived(m: Machine, call: Call) -> Value:
    function = call.args.get("fn", 0) if call.name in known.ROW_MAPS | known.BATCH_MAPS else None
    if function is not None and m.is_recording:
        m.each(function, call.site, partial(_note_transform, m, call))
    return _typed(m, call)


@models(known.PAIRS)
def _pair(m: Machine, call: Call) -> Value:
    halves = [_typed(m, call), _typed(m, call)]
    halves[1].term = hash((halves[1].term, 1))
    return m.sequence(halves, "tuple", call.site)


@models(known.SPLITS)
def _parts(m: Machine, call: Call) -> Value:
    return m.many(_typed(m, call), "list", call.site)


@models(f"{known.DATASET}.streaming_split")
def _iterators(m: Machine, call: Call) -> Value:
    return m.many(_typed(m, call, known.ITERATOR), "list", call.site)


def _note_transform(m: Machine, call: Call, function: Value) -> Value:
    if is_own_code(function):
        item = Unknown(site=call.site, variance=DATA | LOCAL)
        given, building = _arguments(m, call, "fn"), _arguments(m, call, "fn_constructor")
        given.positional.insert(0, item)
        m.record(Transform(call.site, m.path, m.context, call, function, item, given, building))
    return function


def _arguments(m: Machine, call: Call, prefix: str) -> Arguments:
    args = Arguments()
    positional, keywords = call.args.get(f"{prefix}_args"), call.args.get(f"{prefix}_kwargs")
    if not is_none(positional):
        items = exact_items(positional)
        args.positional += items or ()
        args.more_positional = Unknown() if items is None else None
    if keywords is not None and not is_none(keywords):
        unpacked = m.dictionary({})
        merge_into(m, unpacked, keywords)
        args.more_keywords = unpacked.slots.pop(REST, None) and Unknown()
        args.keywords = {str(key): m.narrow(item) for key, item in unpacked.slots.items()}
    return args


def dataset_parameters(function: Function) -> list[str]:
    """Those that are annotated as Datasets."""
    annotated = {
        each.name.value: each.annotation.annotation
        for each in parameters_of(function.node)
        if each.annotation and (dotted_name(each.annotation.annotation) or "").endswith("Dataset")
    }
    return [
        name
        for name, annotation in annotated.items()
        if _imported_name(function, dotted_name(annotation) or "") in known.DATASET_CLASSES
    ]


def _imported_name(function: Function, dotted: str) -> str:
    first, dot, rest = dotted.partition(".")
    home = home_of(function.scope, first)
    imported = home.slots[first] if home is not None else None
    return f"{imported.written}{dot}{rest}" if type(imported) is Api else ""


def apply_transform(m: Machine, transform: Transform) -> None:
    """Calls the function once, as Ray Data would; a class is instantiated first."""
    function = transform.function
    if type(function) is Class:
        function = m.call(function, transform.constructor_args, transform.site)
    elif type(function) is Partial and type(function.callee) is Class:
        return
    m.run.result = m.call(function, transform.args, transform.site)
