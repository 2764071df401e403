"""Ray Data's shards, and their batches."""

from __future__ import annotations

from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import models
from raylint.analysis.outside.results import new_object, stamped
from raylint.analysis.trace.devices import device_named
from raylint.analysis.trace.logic import LOCAL, RANK_TRACE
from raylint.analysis.trace.runs import Job, Side
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import Slot
from raylint.analysis.trace.values import (
    NONE,
    YES,
    Device,
    Place,
    Unknown,
    Value,
    exact_items,
    fixed,
    is_none,
    made_by,
)
from raylint.knowledge.libraries.ray import BATCHES, SHARD
from raylint.knowledge.library import under


@models("ray.train.get_dataset_shard", "ray.air.session.get_dataset_shard")
def _shard(m: Machine, call: Call) -> Value | None:
    job = m.run.job
    if job is None or m.run.side is not Side.WORKER:
        return None
    shard = new_object(m, call, SHARD)
    shard.variance |= RANK_TRACE
    if _is_split(job, fixed(call.args.first)):
        shard.slots[Slot.IS_SPLIT] = YES
    # Under V1 a name that the job lacks gives None, and code tests for that.
    there = m.logic.fact(("has shard", (call.args.first or NONE).term))
    return shard if job.target.v2 else m.select(there, shard, NONE)


def _is_split(job: Job, name: object) -> bool:
    config = job.argument("dataset_config")
    if is_none(config):
        return job.target.since(2, 8) or name == "train"
    call = made_by(config, "ray.train.DataConfig", "ray.train._internal.data_config.DataConfig")
    if call is None:
        return False
    chosen = call.args.get("datasets_to_split", 0)
    return chosen is None or fixed(chosen) == "all" or name in map(fixed, exact_items(chosen) or ())


@models(under(SHARD, "iter_torch_batches iter_batches iter_rows iter_tf_batches to_torch"))
def _batches(m: Machine, call: Call) -> Value:
    batches = new_object(m, call, BATCHES)
    batches.slots[Slot.SOURCE] = call.receiver or Unknown()
    device = call.args.get("device")
    if call.method == "iter_torch_batches" and is_none(call.args.get("collate_fn")):
        is_automatic = device is None or fixed(device) == "auto"
        if named := Device(Place.WORKER) if is_automatic else device_named(device):
            batches.slots[Slot.BATCH_DEVICE] = named
    return batches


@models(f"{SHARD}.schema")
def _schema(m: Machine, call: Call) -> Value:
    """Every rank's shard has the same."""
    return stamped(Unknown(variance=LOCAL), call)
