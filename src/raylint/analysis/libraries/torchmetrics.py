"""torchmetrics: `compute` gathers from every rank."""

from __future__ import annotations

from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import PACKAGES, SYNC_TESTS, models
from raylint.analysis.outside.results import new_object, opaque_result, pure_result
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import (
    NONE,
    REST,
    Api,
    Const,
    Dict,
    Kind,
    Obj,
    Unknown,
    Value,
    fixed,
    is_none,
)
from raylint.knowledge.libraries.torchmetrics import COLLECTION, FUNCTIONAL, SCALAR_METRICS

_AFFIXES = ("prefix", "postfix")
_SWITCHES = ("sync_on_compute", "process_group", "distributed_available_fn", "dist_sync_fn")


@SYNC_TESTS.register("torchmetrics")
def _computes_together(call: Call) -> bool:
    return call.method == "compute" and call.receiver is not None and _syncs(call.receiver)


def _syncs(metric: Value) -> bool:
    maker = metric.made_by
    if maker is None or type(metric) is not Obj:
        return False
    if maker.method == "clone":
        return _syncs(maker.receiver or NONE)
    given = (part for value in maker.args.values for part in history(value))
    held = [each for each in given if each.type_name.startswith("torchmetrics.")]
    # A collection or a wrapper leaves it to the metrics in it.
    if held or maker.name.endswith("Collection"):
        return any(map(_syncs, held))
    if "_to_sync" in metric.slots or "sync_on_compute" in metric.slots:
        return False
    options = (maker.args.get(each) for each in _SWITCHES)
    return all(each is None or fixed(each) is True for each in options)


@PACKAGES.register("torchmetrics")
def _method(m: Machine, call: Call) -> Value | None:
    if call.method == "clone" and type(call.receiver) is Obj:
        return new_object(m, call, call.receiver.type_name)
    if type(call.callee) is Api and call.callee.written.startswith(FUNCTIONAL):
        return pure_result(m, call)
    return _computed_metric(m, call)


def _computed_metric(m: Machine, call: Call) -> Value | None:
    """A collection's dict of tensors passes for a tensor, since whatever is taken from it is."""
    if call.method != "compute" or type(call.receiver) is Unknown:
        return None
    result, metric = opaque_result(m, call), (call.receiver or NONE).made_by
    result.kind = Kind.TENSOR
    if metric is not None and metric.name.endswith(SCALAR_METRICS):
        is_averaged = fixed(metric.args.get("average") or Const("micro")) not in (None, "none")
        has_outputs = any(map(metric.args.get, ("multidim_average", "num_outputs")))
        result.is_scalar = True if is_averaged and not has_outputs else None
    return result


@models(COLLECTION)
def _collection(m: Machine, call: Call) -> Value | None:
    """It only reads a dict of torchmetrics' own metrics, whose keys thus stay known."""
    return new_object(m, call) if _names_in(call.args.get("metrics", 0) or NONE) else None


def collection_keys(m: Machine, value: Value) -> list[str] | None:
    """The keys of a `MetricCollection`, or of its result; None if it is none, or not known."""
    call = value.made_by
    if call is not None and call.name != COLLECTION and call.method in ("", "__call__", "compute"):
        call = (call.receiver or call.callee).made_by
    affixes: dict[str, Value] = {}
    while call is not None and call.method == "clone":
        affixes = {**_affixes(call, 0), **affixes}
        call = (call.receiver or NONE).made_by
    if call is None or call.name != COLLECTION or len(call.args.positional) > 1:
        return None
    affixes = {**_affixes(call, None), **affixes}
    prefix, postfix = (fixed(affixes.get(name, Const(""))) for name in _AFFIXES)
    names = _names_in(call.args.get("metrics", 0) or NONE)
    grows = any(each.method == "add_metrics" for each in m.run.steps if type(each) is Call)
    if names is None or grows or type(prefix) is not str or type(postfix) is not str:
        return None
    return [f"{prefix}{name}{postfix}" for name in names]


def _affixes(call: Call, first: int | None) -> dict[str, Value]:
    places = (None, None) if first is None else (first, first + 1)
    given = {name: call.args.get(name, at) for name, at in zip(_AFFIXES, places, strict=True)}
    return {name: each for name, each in given.items() if each and not is_none(each)}


def _names_in(metrics: Value) -> list[str] | None:
    """A metric that gives a dict adds its own keys, and one in a list may choose its class."""
    if type(metrics) is not Dict or REST in metrics.slots:
        return None
    makers = (each.made_by for each in metrics.slots.values())
    is_plain = all(each is not None and each.name.endswith(SCALAR_METRICS) for each in makers)
    return [str(key) for key in metrics.slots] if is_plain else None
