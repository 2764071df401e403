"""Finds what Ray refuses in a report's metrics, or in what a train function returns."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

import libcst as cst

from raylint.analysis.queries.cases import alternatives, cases_of
from raylint.analysis.trace.logic import Formula
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Frame
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    REST,
    Dict,
    Kind,
    Obj,
    Seq,
    Unknown,
    Value,
    kind_of,
    may_be_missing,
)
from raylint.rules.checkpoints.numpy_values import is_array, is_numpy_scalar, numpy_dtype
from raylint.source.parsing import Site
from raylint.source.tree import walk

_DEEPEST = 4

Describe = Callable[[Value], str | None]
"""Says what a value is, such as "a tensor", if Ray refuses it."""


class Refused(NamedTuple):
    what: str
    value: Value
    holder: Dict | Seq | None = None
    keys: tuple[Hashable, ...] = ()
    """The way to it from the outermost container."""

    @property
    def entry(self) -> Site | None:
        """What put it into its dict."""
        return self.holder.entries.get(self.keys[-1]) if type(self.holder) is Dict else None


def as_torch(value: Value) -> str | None:
    if kind_of(value) is Kind.TENSOR:
        return "a tensor"
    if type(value) is Obj and value.is_module:
        return "a module"
    call = value.made_by
    if call is None or call.receiver is None:
        return None
    if call.method == "state_dict":
        return "a state dict" if as_torch(call.receiver) == "a module" else None
    return "a tensor" if call.method in ("cpu", "cuda") else None


def as_numpy(value: Value) -> str | None:
    if is_array(value):
        return "a numpy array"
    dtype = numpy_dtype(value)
    return None if dtype in (None, "float64") else f"a numpy {dtype}"


def is_scalar(value: Value) -> bool:
    if kind_of(value) is Kind.TENSOR:
        return type(value) is Unknown and value.is_scalar is True
    return as_numpy(value) is not None and is_numpy_scalar(value)


def refused_in(run: Run, value: Value | None, path: Formula, describe: Describe) -> list[Refused]:
    """One for each place in the value, looking into dicts, lists and tuples as Ray does."""
    found: dict[tuple[Hashable, ...], Refused] = {}

    def search(item: Value | None, holder: Dict | Seq | None, keys: tuple[Hashable, ...]) -> None:
        options = alternatives(run, item, path)
        rest = alternatives(run, holder.slots.get(REST), path) if holder is not None else []
        for option in options:
            if isinstance(option, Dict | Seq):
                is_opened = option.type_name not in ("set", "generator") and len(keys) < _DEEPEST
                for key, inner in option.slots.items() if is_opened else ():
                    if not _may_be_filtered_out(option, inner):
                        search(inner, option, (*keys, key))
            elif (what := describe(option)) and not any(
                _converts(other, option, type(holder) is Dict, describe)
                for other in (*options, *(rest if type(holder) is Dict else ()))
            ):
                found.setdefault(keys, Refused(what, option, holder, keys))

    search(value, None, ())
    return list(found.values())


def _may_be_filtered_out(container: Dict | Seq, item: Value) -> bool:
    """A comprehension's test that was not followed may be there to keep tensors out."""
    node = container.site.node if container.site is not None else None
    return isinstance(node, cst.BaseComp) and bool(node.for_in.ifs) and may_be_missing(item)


def _converts(other: Value, refused: Value, is_entry: bool, describe: Describe) -> bool:
    """Whether what may stand in its place is its conversion, under a test that was not followed."""
    if type(other) is not Unknown or describe(other):
        return False
    is_conversion = other.is_from(How.FUNCTION, "builtins.float", "builtins.int") or (
        other.made_by is not None and other.made_by.method in ("item", "tolist", "numpy")
    )
    return is_conversion and any(
        each is refused or (is_entry and type(each) is Dict) for each in history(other)
    )


def may_be_python_number(run: Run, value: Value, path: Formula, depth: int = 6) -> bool:
    """For a value that is a tensor on some paths: `best = max(0.0, accuracy)`, say."""
    for option in alternatives(run, value, path):
        if kind_of(option) is Kind.NUMBER:
            return True
        if type(option) is Unknown and option.made_by is None and option.inputs and depth:
            picks = any if option.is_from(How.FUNCTION, "builtins.min", "builtins.max") else all
            if picks(may_be_python_number(run, each, path, depth - 1) for each in option.inputs):
                return True
    return False


class Returned(NamedTuple):
    site: Site
    node: cst.BaseExpression
    value: Value


def returned_by_train_function(run: Run) -> Iterator[Returned]:
    """Each `return` that gives the job's result, looking through lambdas and decorators."""
    results = {option for _, option in cases_of(run, run.result, run.base)}
    starts = [frame for frame in run.frames if frame.call and frame.call.frame.call is None]
    pending = starts[-1:] if results else []
    while pending:
        frame = pending.pop()
        for statement, node in _returns(frame):
            value = frame.values.get(node)
            if inner := _forwarded_to(run, frame, node):
                pending += inner
            elif value is not None:
                yield Returned(Site(frame.scope.file, statement), node, value)


def _returns(frame: Frame) -> list[tuple[cst.CSTNode, cst.BaseExpression]]:
    function = frame.function.node if frame.function is not None else None
    if not isinstance(function, cst.FunctionDef):
        return [(function, function.body)] if function is not None else []
    nodes = walk(function.body, stop_at=(cst.FunctionDef, cst.ClassDef))
    return [(each, each.value) for each in nodes if isinstance(each, cst.Return) and each.value]


def _forwarded_to(run: Run, frame: Frame, node: cst.BaseExpression) -> list[Frame]:
    is_lambda = frame.function is not None and isinstance(frame.function.node, cst.Lambda)
    if not isinstance(node, cst.Call) or not (is_lambda or any(a.star == "*" for a in node.args)):
        return []
    return [f for f in run.frames if f.call and f.call.site.node is node and f.caller is frame]
