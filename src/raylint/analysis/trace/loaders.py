"""What is known of a loader or sampler, and of what a loop passes over."""

from __future__ import annotations

from collections.abc import Iterator

from raylint.analysis.trace.tags import Slot
from raylint.analysis.trace.values import YES, Obj, Value, fixed, options_of
from raylint.knowledge.libraries.torch import DISTRIBUTED_SAMPLER
from raylint.knowledge.training import SEQUENTIAL_SAMPLER


def viewed(iterable: Value | None) -> Iterator[Value]:
    """What a pass over the iterable is a pass over, behind `enumerate`, `tqdm` and the like."""
    for option in options_of(iterable):
        view = option.made_by if type(option) is Obj and Slot.VIEW in option.slots else None
        if view is None:
            yield option
        for source in view.args.values if view is not None else ():
            yield from viewed(source)


def unprepared(loader: Obj) -> Obj:
    """The loader that the user built."""
    while type(original := loader.slots.get(Slot.ORIGINAL)) is Obj:
        loader = original
    return loader


def shuffles(sampler: Value) -> bool:
    """Whether the sampler is known to give the rows in a random order."""
    if type(sampler) is not Obj:
        return False
    if Slot.ORIGINAL in sampler.slots:
        return all(map(shuffles, options_of(sampler.slots[Slot.ORIGINAL])))
    if sampler.type_name == DISTRIBUTED_SAMPLER and sampler.made_by is not None:
        return bool(fixed(sampler.made_by.args.get("shuffle", 3) or YES))
    # Ray shuffles in place of any sampler but a sequential one.
    return sampler.type_name != SEQUENTIAL_SAMPLER and bool(
        fixed(sampler.slots.get(Slot.SHUFFLE, YES))
    )


def is_iterable_dataset(dataset: Value) -> bool:
    if type(dataset) is Obj and dataset.cls is not None:
        return any("__iter__" in cls.slots for cls in dataset.cls.lineage)
    return dataset.type_name.startswith("torchdata.") or "Iter" in dataset.type_name
