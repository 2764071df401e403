"""torchmetrics: `compute` gathers from every rank."""

from __future__ import annotations

from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import PACKAGES, SYNC_TESTS
from raylint.analysis.outside.results import opaque_result
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import NONE, Const, Kind, Unknown, Value, fixed
from raylint.knowledge.libraries.torchmetrics import SCALAR_METRICS


@SYNC_TESTS.register("torchmetrics")
def _computes_together(call: Call) -> bool:
    maker = call.receiver.made_by if call.receiver is not None else None
    if call.method != "compute" or maker is None:
        return False
    options = (maker.args.get(each) for each in ("sync_on_compute", "process_group"))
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
