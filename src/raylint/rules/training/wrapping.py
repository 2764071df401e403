"""What Ray's wrappers add with several workers, and what they hide."""

from __future__ import annotations

import libcst as cst

from raylint.analysis.queries.guards import values_tested_around
from raylint.analysis.queries.order import steps_after, steps_before
from raylint.analysis.trace.logic import FALSE, TRUE, WORLD_SIZE, Formula
from raylint.analysis.trace.members import class_member
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Call, Read
from raylint.analysis.trace.tags import Slot
from raylint.analysis.trace.values import Choice, Obj, Value, fixed, made_by, options_of
from raylint.knowledge import training as known
from raylint.knowledge.libraries.ray import PREPARE_LOADER, PREPARE_MODEL
from raylint.knowledge.libraries.torch import DDP

_TELLS_THE_CLASS = ("__class__", "_get_name", "__dict__", "_modules")
_COUNTS = ("device_count", "get_local_world_size")


def is_missing_with_one_worker(read: Read) -> bool:
    """`.module` or `.device` of a prepared model, or `set_epoch` of a prepared loader's sampler."""
    owner, name = read.receiver, read.name
    if type(owner) is not Obj or name in owner.slots:
        return False
    if name == "set_epoch" and made_by(owner, PREPARE_LOADER):
        replaced = options_of(owner.slots.get(Slot.ORIGINAL))
        return all(each.type_name in known.WHOLE_DATASET_SAMPLERS for each in replaced)
    if name in ("module", "device") and made_by(owner, PREPARE_MODEL):
        return all(_lacks(each, name) for each in options_of(owner.slots[Slot.WRAPPED]))
    return False


def _lacks(model: Value, name: str) -> bool:
    if type(model) is not Obj:
        return name == "module"
    lineage = model.cls.lineage if model.cls is not None else []
    if Slot.WRAPPED in model.slots or name in model.slots:
        return False
    if class_member(lineage, name) or class_member(lineage, "__getattr__"):
        return False
    maker = model.made_by.name if model.made_by is not None else ""
    kinds = model.cls.outside_bases if model.cls is not None else [maker]
    return name == "module" or all(each.startswith(known.MODELS_WITHOUT_DEVICE) for each in kinds)


def _wrapper_has(name: str) -> bool:
    return name in known.WRAPPER_MEMBERS or name.startswith(("register_", "_"))


def is_hidden_by_wrapper(read: Read) -> bool:
    """A method, submodule or attribute of the model, asked of DDP."""
    wrapper, name = read.receiver, read.name
    if type(wrapper) is not Obj or wrapper.type_name != DDP or Slot.WRAPPED not in wrapper.slots:
        return False
    if name in wrapper.slots or _wrapper_has(name):
        return False
    return all(_has_member(each, name) for each in options_of(wrapper.slots[Slot.WRAPPED]))


def _has_member(model: Value, name: str) -> bool:
    """If the model lacks it too, the wrapper is not what is wrong."""
    if type(model) is not Obj:
        return False
    lineage = model.cls.lineage if model.cls is not None else []
    return (
        name in model.slots
        or class_member(lineage, name) is not None
        or (name in known.PRETRAINED_MEMBERS and _is_pretrained(model))
    )


def _is_pretrained(model: Value) -> bool:
    return model.made_by is not None and model.made_by.name.endswith(".from_pretrained")


def would_hide_something(run: Run, wrapping: Call, model: Value) -> bool:
    """Whether later code reads something from the model that a wrapper in its place would lack."""
    return any(
        type(step) is Read
        and step.receiver is model
        and not _wrapper_has(step.name)
        and not _is_inside(step, model)
        for step in steps_after(run, wrapping)
    )


def _is_inside(read: Read, model: Value) -> bool:
    """Whether one of the model's own methods led to it."""
    functions = (step.frame.function for step in read.stack())
    lineage = model.cls.lineage if type(model) is Obj and model.cls is not None else []
    return any(function is not None and function.owner in lineage for function in functions)


def is_unguarded(run: Run, read: Read) -> bool:
    """Whether the attribute is read, with every setting at its default, though it is absent."""
    logic, path = run.logic, read.path
    if _is_tried(read) or logic.variance(path) & WORLD_SIZE or _is_under_a_test(read):
        return False
    for test in run.calls("builtins.isinstance", "builtins.hasattr", "builtins.type"):
        if read.receiver not in options_of(test.args.first):
            continue
        # Such a test is taken to be the guard, unless it is simply true of the model.
        holds = _may_hold(run, test.result)
        if fixed(test.result) is not True or read.name == "set_epoch":
            path = logic.without(path, logic.both(test.path, holds))
    for look in (step for step in steps_before(run, read) if type(step) is Read):
        if look.receiver is read.receiver and look.name in _TELLS_THE_CLASS:
            path = logic.without(path, look.path) if not run.always_reaches(read) else path
    return logic.on_lane(logic.by_default(path), 0) != FALSE


def _may_hold(run: Run, test: Value) -> Formula:
    cases = test.options if type(test) is Choice else ((TRUE, test),)
    return run.logic.any_of(gate for gate, each in cases if fixed(each) is not False)


def _is_tried(read: Read) -> bool:
    """A catch-all counts only around the one statement: around more, it mostly logs and fails."""
    attempt = read.site.file.enclosing(read.site.node, cst.Try)
    is_narrow = attempt is not None and len(attempt.body.body) == 1
    return "AttributeError" in read.context.caught or (is_narrow and read.context.handles())


def _is_under_a_test(read: Read) -> bool:
    """Whether it is behind a test of the object, or of the number of devices or local workers."""
    for step in read.stack():
        values = values_tested_around(step)
        if read.receiver in values:
            return True
        makers = (each.made_by for value in values for each in history(value))
        if any(call is not None and call.name.endswith(_COUNTS) for call in makers):
            return True
    return False
