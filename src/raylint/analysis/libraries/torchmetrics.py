"""torchmetrics: `compute` gathers from every rank."""

from __future__ import annotations

from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import PACKAGES, SYNC_TESTS
from raylint.analysis.outside.results import opaque_result
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import NONE, Const, Kind, Obj, Unknown, Value, fixed
from raylint.knowledge.libraries.torchmetrics import SCALAR_METRICS

_SWITCHES = ("sync_on_compute", "process_group", "distributed_available_fn", "dist_sync_fn")


@SYNC_TESTS.register("torchmetrics")
def _computes_together(call: Call) -> bool:
    return call.method == "compute" and call.receiver is not None and _syncs(call.receiver)


def _syncs(metric: Value) -> bool:
    maker = metric.made_by
    if maker is None or type(metric) is not Obj:
        return False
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
