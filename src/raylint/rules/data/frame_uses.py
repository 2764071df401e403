"""The ways of using a batch that work on a DataFrame, or on a pair, and not on a dict."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from raylint.analysis.queries.cases import evaluations
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Step
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import Seq, Unknown, Value, fixed, options_of
from raylint.knowledge import ray_data as known
from raylint.knowledge.library import words
from raylint.rules.data.batches import batch_behind
from raylint.source.parsing import Site

_MASKING = words("== != < <= > >= & | ^ ~")
_DICT_ONLY = words("setdefault popitem clear")


def is_position(key: Value) -> bool:
    is_slice = type(key) is Unknown and key.how in (How.SLICE, How.INDICES)
    return is_slice or type(fixed(key)) is int


def selects_like_a_frame(key: Value, batch: Value) -> bool:
    """Whether the key is a list of columns, or a mask that was computed from the batch."""
    if type(key) is Seq:
        return key.type_name == "list"
    if type(key) is not Unknown:
        return False
    is_made = key.made_by is not None and key.made_by.name in known.MASK_MAKERS
    return (is_made or key.is_from(How.OPERATOR, *_MASKING)) and batch in history(key)


def is_dicts_own(site: Site, name: str) -> bool:
    """A dict's `values` is called, and a DataFrame's is not."""
    parent = site.file.parent(site.node)
    is_called = isinstance(parent, cst.Call) and parent.func is site.node
    return hasattr(dict, name) and (name != "values" or is_called)


def holder_of_column(value: Value) -> Value | None:
    """The `batch` of `batch[name]`, also behind a conversion that keeps an array an array."""
    while (call := value.made_by) and call.method in ("astype", "copy") and call.receiver:
        value = call.receiver
    if type(value) is not Unknown or value.how is not How.SUBSCRIPT or len(value.inputs) != 2:
        return None
    holder, key = value.inputs
    return None if is_position(key) or type(key) is Seq else holder


def may_hold_other_columns(run: Run, step: Step, holder: Value) -> bool:
    """Whether something was put into the batch by now under a name that is not known."""
    if any(c.receiver is holder and c.method == "update" for c in run.calls()):
        return True
    return any(
        type(each.node) is cst.Subscript
        and each.end < step.time
        and isinstance(each.context.frame.scope.file.parent(each.node), cst.AssignTarget)
        and each.context.frame.values.get(each.node.value) is holder
        and not _has_fixed_key(each.node)
        for each in run.executions
    )


def _has_fixed_key(node: cst.Subscript) -> bool:
    return isinstance(getattr(node.slice[0].slice, "value", None), cst.SimpleString)


def dict_uses(run: Run) -> Iterator[Site]:
    """Where the function of a transformation relies on its batch being a dict of arrays."""
    for frame, node, _ in evaluations(run):
        if not isinstance(node, cst.Attribute):
            continue
        site, name = Site(frame.scope.file, node), node.attr.value
        for owner in options_of(frame.values.get(node.value)):
            holder = holder_of_column(owner)
            if holder is not None and name in known.ARRAY_ONLY and batch_behind(run, holder):
                yield site
            is_dict_only = name in _DICT_ONLY or (name == "values" and is_dicts_own(site, name))
            if is_dict_only and batch_behind(run, owner):
                yield site


def table_uses(run: Run, batch: Value) -> Iterator[Site]:
    """Where the batch, or what its own methods make of it, is used as an Arrow table."""
    for frame, node, _ in evaluations(run):
        if isinstance(node, cst.Attribute) and node.attr.value in known.TABLE_ONLY:
            for owner in options_of(frame.values.get(node.value)):
                while (call := owner.made_by) and call.receiver and owner is not batch:
                    owner = call.receiver
                if owner is batch:
                    yield Site(frame.scope.file, node)
