"""Data loaders and samplers, and the batches that they give."""

from __future__ import annotations

import re

import libcst as cst

from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import models
from raylint.analysis.outside.results import new_object
from raylint.analysis.syntax.scopes import words_in
from raylint.analysis.trace.devices import device_named, device_of
from raylint.analysis.trace.loaders import (
    is_iterable_dataset,
    shuffles,
)
from raylint.analysis.trace.logic import DATA, LOCAL, RANDOM, RANK, RANK_TRACE
from raylint.analysis.trace.members import home_of, own_method
from raylint.analysis.trace.paths import start_of
from raylint.analysis.trace.provenance import history, ingredients
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.signatures import function_behind
from raylint.analysis.trace.steps import Arguments, Call, Iteration
from raylint.analysis.trace.tags import How, Slot
from raylint.analysis.trace.values import (
    NO,
    NONE,
    Const,
    Device,
    Function,
    Obj,
    Place,
    Seq,
    Unknown,
    Value,
    default_of,
    exact_items,
    fixed,
    is_none,
    made_by,
    options_of,
)
from raylint.knowledge.known import KNOWN
from raylint.knowledge.libraries.ray import BATCHES, SHARD
from raylint.knowledge.libraries.torch import DISTRIBUTED_SAMPLER, LOADER, LOADER_CALLS
from raylint.knowledge.library import under
from raylint.knowledge.processes import OPENERS, PATH_READERS
from raylint.knowledge.training import DEFAULT_SAMPLER, RANDOM_SPLIT
from raylint.source.parsing import Site
from raylint.source.tree import walk

_DEVICE_WORD = re.compile(r"^to$|cuda|device|gpu", re.IGNORECASE)
_READING_WORDS = {
    name.rpartition(".")[2] for name in (*KNOWN.file_readers, *OPENERS, *PATH_READERS)
}
_RELATIVE = re.compile(r"[\w.][^:\s]*$")
_TEXT_NODES = (cst.SimpleString, cst.FormattedStringText)
_MOST_HELPERS = 4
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
    default.slots[Slot.SHUFFLE] = args.get("shuffle", 2) or NO
    loader.slots["sampler"] = m.each(
        m.present(sampler or NONE, lambda: NONE),
        call.site,
        lambda each: default if is_none(each) else each,
    )
    is_plain = is_none(args.get("collate_fn", 7))
    if is_plain and all(map(_gives_cpu_tensors, _wholes(loader.slots["dataset"]))):
        loader.slots[Slot.BATCH_DEVICE] = Device(Place.CPU)
    return loader


def _wholes(dataset: Value) -> list[Value]:
    """The datasets that it is a part or a join of, or else itself."""
    call = dataset.made_by
    if type(dataset) is Unknown and dataset.how is How.SUBSCRIPT:
        call = made_by(dataset.inputs[0], RANDOM_SPLIT)
    if call is None or call.name not in _PARTS_OR_JOINS:
        return [dataset]
    sources = exact_items(call.args.first) or [call.args.first or NONE]
    return [whole for each in sources for whole in _wholes(each)]


def _gives_cpu_tensors(dataset: Value) -> bool:
    call = dataset.made_by
    if call is not None and call.name == "torch.utils.data.TensorDataset":
        devices = [each.device if type(each) is Unknown else None for each in call.args.values]
        return all(device is not None and device.place is Place.CPU for device in devices)
    if type(dataset) is Obj and own_method(dataset, "__getitem__"):
        return not any(map(_may_lead_to_a_gpu, ingredients([dataset])))
    return call is not None and call.name.startswith("torchvision.datasets.")


def _may_lead_to_a_gpu(part: Value) -> bool:
    """For a part of a project's own dataset. One of unknown origin may lie anywhere."""
    if (device := device_named(part) if type(fixed(part)) is not int else None) is not None:
        return device.place is not Place.CPU
    if type(part) is Unknown:
        is_untraced = part.made_by is None and part.default is None and not part.inputs
        return is_untraced or (device_of(part) or Device(Place.CPU)).place is not Place.CPU
    if type(part) is Obj and part.is_module:
        return True
    lineage = part.cls.lineage if type(part) is Obj and part.cls is not None else []
    code = [each.node for each in (*lineage, function_behind(part)) if each is not None]
    return any(_DEVICE_WORD.search(word) for node in code for word in words_in(node))


def prepared_loader(m: Machine, call: Call, loader: Value, shards: bool, moves: bool) -> Value:
    prepared = new_object(m, call, LOADER)
    prepared.slots[Slot.ORIGINAL] = loader
    if type(loader) is Obj:
        prepared.slots.update({k: v for k, v in loader.slots.items() if k != Slot.ORIGINAL})
    sampler = prepared.slots.get("sampler")
    is_own = any(each.type_name == DISTRIBUTED_SAMPLER for each in options_of(sampler))
    if shards and not is_own and not is_iterable_dataset(prepared.slots.get("dataset", NONE)):
        added = prepared.slots["sampler"] = new_object(m, call, DISTRIBUTED_SAMPLER)
        added.slots[Slot.ORIGINAL] = sampler or Unknown()
    if moves:
        prepared.slots[Slot.BATCH_DEVICE] = Device(Place.WORKER)
    return prepared


def is_sharded(m: Machine, loader: Obj) -> bool:
    """Whether each rank is known to get its own rows from the loader."""
    samplers = options_of(m.narrow(loader.slots.get("sampler", NONE)))
    if any(each.type_name == DISTRIBUTED_SAMPLER for each in samplers):
        return True
    dataset = loader.slots.get("dataset", NONE)
    if m.variance(m.load(m.group, Slot.SEED)) & RANK and _draws_its_rows(dataset, samplers):
        return True
    return bool(m.variance(dataset) & RANK_TRACE)


def _draws_its_rows(dataset: Value, samplers: list[Value]) -> bool:
    """Whether the global generator decides which rows a batch holds."""
    stream = function_behind(own_method(dataset, "__iter__"))
    if stream is None:
        return all(each.type_name == DEFAULT_SAMPLER and shuffles(each) for each in samplers)
    used = words_in(stream.node)
    return "generator" not in used and any(word.startswith("rand") for word in used)


def _holds_a_stream(dataset: Obj) -> bool:
    held = (each for value in dataset.slots.values() for each in options_of(value))
    return any(each.type_name in (SHARD, BATCHES) for each in held)


def _fetch_from_a_stream(m: Machine, loader: Obj, site: Site) -> None:
    """A dataset's own methods are worth their cost only if it holds one of Ray Data's streams."""
    dataset = loader.slots.get("dataset")
    if type(dataset) is not Obj or dataset.cls is None or is_iterable_dataset(dataset):
        return
    if not _holds_a_stream(dataset):
        return
    samplers = options_of(loader.slots.get("sampler"))
    is_counted = all(each.type_name in (DEFAULT_SAMPLER, DISTRIBUTED_SAMPLER) for each in samplers)
    is_counted = is_counted and not isinstance(loader.slots.get("batch_sampler"), Obj | Seq)
    if is_counted and (length := own_method(dataset, "__len__")):
        m.call(length, Arguments(), site)
    if fetch := own_method(dataset, "__getitems__") or own_method(dataset, "__getitem__"):
        m.call(fetch, Arguments([Unknown()]), site)


def _fetch_from_files(m: Machine, loader: Obj, site: Site) -> None:
    """Or if, away from the driver's folder, they may read a file by a relative path."""
    for dataset in _wholes(loader.slots.get("dataset", NONE)) if m.run.job is not None else ():
        fetch = own_method(dataset, "__getitem__")
        function = function_behind(fetch)
        if fetch and function and type(dataset) is Obj and not is_iterable_dataset(dataset):
            code = _with_helpers(dataset, function)
            reads = any(not _READING_WORDS.isdisjoint(used) for used in code.values())
            if reads and not _holds_a_stream(dataset) and _may_name_a_file(dataset, code):
                m.call(fetch, Arguments([Unknown()]), site)


def _with_helpers(dataset: Obj, fetch: Function) -> dict[Function, set[str]]:
    """It and the nearest methods and functions of its file that it names, each with its words."""
    code: dict[Function, set[str]] = {}
    queue = [fetch]
    while queue and len(code) <= _MOST_HELPERS:
        function = queue.pop(0)
        if function not in code:
            code[function] = words_in(function.node)
            for name in sorted(code[function]):
                home = home_of(function.scope, name)
                named = function_behind(own_method(dataset, name)) or (home and home.slots[name])
                queue += [named] if type(named) is Function else []
    return code


def _may_name_a_file(dataset: Obj, code: dict[Function, set[str]]) -> bool:
    """Whether text that is no absolute path is written in the code, or is in what it uses."""
    used = set().union(*code.values())
    held = (value for name, value in dataset.slots.items() if name in used)
    items = (each for value in held for each in history(value, stop_at=tuple(How)))
    texts = [fixed(default_of(start_of(each))) for each in items]
    written = (e for each in code for e in walk(each.node.body) if isinstance(e, _TEXT_NODES))
    texts += (text for each in written if "/" in (text := each.value.lstrip("\"'")))
    return any(type(each) is str and _RELATIVE.match(each) for each in texts)


def batch_of(m: Machine, source: Obj, site: Site) -> Value:
    """Begins a pass over a loader or over a shard's batches."""
    m.record(Iteration(site, m.path, m.context, source))
    _fetch_from_a_stream(m, source, site)
    _fetch_from_files(m, source, site)
    shard = source.slots.get(Slot.SOURCE)
    is_own = Slot.IS_SPLIT in shard.slots if type(shard) is Obj else is_sharded(m, source)
    if is_own and shard is not None:
        m.sync("shard", "pass over a split dataset shard", site)
    device = source.slots.get(Slot.BATCH_DEVICE)
    variance = LOCAL | source.variance & RANDOM
    batch = Unknown(
        How.BATCH, (source,), site=site, device=device if type(device) is Device else None
    )
    batch.variance = variance | DATA if is_own and m.run.side is Side.WORKER else variance
    return batch
