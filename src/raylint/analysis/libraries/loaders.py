"""Data loaders, samplers and Ray's dataset shards, and the batches that they give."""

from __future__ import annotations

from raylint.analysis.libraries.devices import device_named
from raylint.analysis.libraries.registry import models, new_object
from raylint.analysis.logic import DATA, LOCAL, RANDOM, RANK_TRACE
from raylint.analysis.machine.state import Machine
from raylint.analysis.trace import Call, Iteration, Job, Side
from raylint.analysis.values import (
    NO,
    NONE,
    YES,
    Const,
    Device,
    Obj,
    Place,
    Unknown,
    Value,
    exact_items,
    fixed,
    is_none,
    made_by,
    options_of,
)
from raylint.knowledge.names import under
from raylint.knowledge.training import DEFAULT_SAMPLER, RANDOM_SPLIT, SEQUENTIAL_SAMPLER
from raylint.source.parsing import Site

LOADER = "torch.utils.data.DataLoader()"
LOADER_CALLS = ("torch.utils.data.DataLoader", "torchdata.StatefulDataLoader", f"{LOADER}.__init__")
DISTRIBUTED_SAMPLER = "torch.utils.data.DistributedSampler()"
PREPARE_LOADER = "ray.train.torch.prepare_data_loader"
SHARD = "ray.data.DataIterator()"
BATCHES = "ray.data.DataIterator().batches"
ORIGINAL = "<original>"
"""The slot of a prepared loader, or of its new sampler, that holds the one it replaces."""
SOURCE = "<source>"
"""The slot of a shard's batches that holds the shard."""
_BATCH_DEVICE = "<batch device>"
_IS_SPLIT = "<is split>"
_SHUFFLE = "<shuffle>"
_PARTS_OR_JOINS = {RANDOM_SPLIT, *under("torch.utils.data", "Subset ConcatDataset")}


@models(LOADER_CALLS)
def _loader(m: Machine, call: Call) -> Value:
    args = call.args
    loader = call.receiver if type(call.receiver) is Obj else new_object(m, call, LOADER)
    sampler, batch_sampler = args.get("sampler", 3), args.get("batch_sampler", 4)
    loader.slots["dataset"] = args.get("dataset", 0) or Unknown()
    loader.slots["batch_size"] = args.get("batch_size", 1) or Const(1)
    loader.slots["batch_sampler"] = batch_sampler or Unknown()
    default = new_object(m, call, DEFAULT_SAMPLER)
    default.slots[_SHUFFLE] = args.get("shuffle", 2) or NO
    loader.slots["sampler"] = m.each(
        m.present(sampler or NONE, lambda: NONE),
        call.site,
        lambda each: default if is_none(each) else each,
    )
    if is_none(args.get("collate_fn", 7)) and _gives_cpu_tensors(loader.slots["dataset"]):
        loader.slots[_BATCH_DEVICE] = Device(Place.CPU)
    return loader


def _gives_cpu_tensors(dataset: Value) -> bool:
    call = dataset.made_by
    if type(dataset) is Unknown and dataset.how == "[]":
        call = made_by(dataset.inputs[0], RANDOM_SPLIT)
    if call is not None and call.name in _PARTS_OR_JOINS:
        sources = exact_items(call.args.first) or [call.args.first or NONE]
        return all(map(_gives_cpu_tensors, sources))
    if call is not None and call.name == "torch.utils.data.TensorDataset":
        devices = [each.device if type(each) is Unknown else None for each in call.args.values]
        return all(device is not None and device.place is Place.CPU for device in devices)
    return call is not None and call.name.startswith("torchvision.datasets.")


def prepared_loader(m: Machine, call: Call, loader: Value, shards: bool, moves: bool) -> Value:
    prepared = new_object(m, call, LOADER)
    prepared.slots[ORIGINAL] = loader
    if type(loader) is Obj:
        prepared.slots.update({k: v for k, v in loader.slots.items() if k != ORIGINAL})
    sampler = prepared.slots.get("sampler")
    is_own = any(each.type_name == DISTRIBUTED_SAMPLER for each in options_of(sampler))
    if shards and not is_own and not is_iterable_dataset(prepared.slots.get("dataset", NONE)):
        added = prepared.slots["sampler"] = new_object(m, call, DISTRIBUTED_SAMPLER)
        added.slots[ORIGINAL] = sampler or Unknown()
    if moves:
        prepared.slots[_BATCH_DEVICE] = Device(Place.WORKER)
    return prepared


@models(PREPARE_LOADER)
def _prepare_loader(m: Machine, call: Call) -> Value:
    shards = fixed(call.args.get("add_dist_sampler", 1) or YES) is not False
    moves = fixed(call.args.get("move_to_device", 2) or YES) is not False
    loader = call.args.get("data_loader", 0) or Unknown()
    return m.each(loader, call.site, lambda each: prepared_loader(m, call, each, shards, moves))


def unprepared(loader: Obj) -> Obj:
    """The loader that the user built."""
    while type(original := loader.slots.get(ORIGINAL)) is Obj:
        loader = original
    return loader


def shuffles(sampler: Value) -> bool:
    """Whether the sampler is known to give the rows in a random order."""
    if type(sampler) is not Obj:
        return False
    if ORIGINAL in sampler.slots:
        return all(map(shuffles, options_of(sampler.slots[ORIGINAL])))
    if sampler.type_name == DISTRIBUTED_SAMPLER and sampler.made_by is not None:
        return bool(fixed(sampler.made_by.args.get("shuffle", 3) or YES))
    # Ray shuffles in place of any sampler but a sequential one.
    return sampler.type_name != SEQUENTIAL_SAMPLER and bool(fixed(sampler.slots.get(_SHUFFLE, YES)))


def is_iterable_dataset(dataset: Value) -> bool:
    if type(dataset) is Obj and dataset.cls is not None:
        return any("__iter__" in cls.slots for cls in dataset.cls.lineage)
    return dataset.type_name.startswith("torchdata.") or "Iter" in dataset.type_name


def is_sharded(m: Machine, loader: Obj) -> bool:
    """Whether each rank is known to get its own rows from the loader."""
    samplers = options_of(m.narrow(loader.slots.get("sampler", NONE)))
    if any(each.type_name == DISTRIBUTED_SAMPLER for each in samplers):
        return True
    return bool(m.variance(loader.slots.get("dataset", NONE)) & RANK_TRACE)


@models("ray.train.get_dataset_shard", "ray.air.session.get_dataset_shard")
def _shard(m: Machine, call: Call) -> Value | None:
    job = m.run.job
    if job is None or m.run.side is not Side.WORKER:
        return None
    shard = new_object(m, call, SHARD)
    shard.variance |= RANK_TRACE
    if _is_split(job, fixed(call.args.first)):
        shard.slots[_IS_SPLIT] = YES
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
    batches.slots[SOURCE] = call.receiver or Unknown()
    device = call.args.get("device")
    if call.method == "iter_torch_batches" and is_none(call.args.get("collate_fn")):
        is_automatic = device is None or fixed(device) == "auto"
        if named := Device(Place.WORKER) if is_automatic else device_named(device):
            batches.slots[_BATCH_DEVICE] = named
    return batches


def batch_of(m: Machine, source: Obj, site: Site) -> Value:
    """Begins a pass over a loader or over a shard's batches."""
    m.record(Iteration(site, m.path, m.context, source))
    shard = source.slots.get(SOURCE)
    is_own = _IS_SPLIT in shard.slots if type(shard) is Obj else is_sharded(m, source)
    if is_own and shard is not None:
        m.sync("shard", "pass over a split dataset shard", site)
    device = source.slots.get(_BATCH_DEVICE)
    variance = LOCAL | source.variance & RANDOM
    batch = Unknown(
        "batch", (source,), site=site, device=device if type(device) is Device else None
    )
    batch.variance = variance | DATA if is_own and m.run.side is Side.WORKER else variance
    return batch
