"""Runs the methods that a framework calls on the project's objects."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from raylint.analysis.machine.loops import repeat
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.results import new_object, opaque_result
from raylint.analysis.syntax.scopes import parameters_of
from raylint.analysis.trace.logic import DATA, LOCAL
from raylint.analysis.trace.members import class_member, own_method
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Arguments, Call
from raylint.analysis.trace.values import (
    MISSING,
    NONE,
    Function,
    How,
    Obj,
    Partial,
    Seq,
    Slot,
    Unknown,
    Value,
)
from raylint.knowledge.known import KNOWN
from raylint.knowledge.library import Hooks

_CALLBACK_KEYWORDS = ("callbacks", "compute_metrics")
_CALLBACK_WORDS = ("Callback", "Checkpoint", "Stopping")
_ANY_FRAMEWORKS = Hooks(repeated=KNOWN.callback_hooks)


def new_trainer(m: Machine, call: Call) -> Value:
    """The model of a framework's trainer class, and of its `__init__`."""
    trainer = call.receiver if type(call.receiver) is Obj else new_object(m, call)
    for value in call.args.values:
        m.escape(value)
    m.store(trainer, Slot.CALLBACKS, m.sequence(_callbacks_in(call.args), "list"))
    return trainer


def _callbacks_in(args: Arguments) -> list[Value]:
    return [args.keywords[name] for name in _CALLBACK_KEYWORDS if name in args.keywords]


def run_loop(m: Machine, call: Call, given: Mapping[str, Value]) -> Value:
    """A trainer's loop. `given` is what it passes to the hooks' parameters of those names."""
    trainer = call.receiver or Unknown()
    for value in call.args.values:
        m.escape(value)
    registered = trainer.slots.get(Slot.CALLBACKS, NONE) if type(trainer) is Obj else NONE
    # A hook that calls `evaluate` must not set the hooks off again.
    if not any(loop.iterable is trainer for loop in m.context.loops):
        owners = [trainer, *call.args.values, registered]
        _run_hooks(m, call, KNOWN.loops[call.name], trainer, owners, given)
    return opaque_result(m, call)


def run_callbacks(m: Machine, call: Call) -> None:
    """For `callbacks=[...]` in a call that has no model."""
    callbacks = _callbacks_in(call.args)
    if callbacks and m.run.side is not Side.DRIVER and not call.name.startswith("ray."):
        _run_hooks(m, call, _ANY_FRAMEWORKS, call.callee, callbacks, {})


def _run_hooks(
    m: Machine,
    call: Call,
    hooks: Hooks,
    driver: Value,
    owners: list[Value],
    given: Mapping[str, Value],
) -> None:
    def call_hooks(owner: Value, once: bool) -> Value:
        if type(owner) is Seq:
            for item in list(owner.slots.values()):
                if item is not MISSING:
                    m.each(m.narrow(item), call.site, lambda each: call_hooks(each, once))
        elif isinstance(owner, Function | Partial) and not once:
            m.call(owner, Arguments(more_positional=Unknown()), call.site)
        elif type(owner) is Obj and owner.cls is not None:
            for name in _hook_names(hooks, owner, once):
                if (hook := own_method(owner, name)) is not None and name != call.method:
                    m.call(hook, _hook_arguments(hooks, owner, name, given), call.site)
        return NONE

    everything = m.sequence(owners, "tuple")

    def one_pass() -> None:
        call_hooks(everything, once=False)

    call_hooks(everything, once=True)
    repeat(m, call.site, driver, one_pass)


def _hook_names(hooks: Hooks, owner: Obj, once: bool) -> Iterator[str]:
    if once:
        yield from hooks.once
        return
    lineage = owner.cls.lineage if owner.cls is not None else []
    names = dict.fromkeys(str(name) for cls in lineage for name in cls.slots)
    yield from (name for name in names if name in hooks.repeated or name.startswith("on_"))


def _hook_arguments(hooks: Hooks, owner: Obj, name: str, given: Mapping[str, Value]) -> Arguments:
    function = class_member(owner.cls.lineage, name) if owner.cls is not None else None
    parameters = parameters_of(function.node)[1:] if type(function) is Function else []
    roles = [parameter.name.value for parameter in parameters]
    if any(word in owner.type_name for word in _CALLBACK_WORDS):
        roles[: len(hooks.callback_parameters)] = hooks.callback_parameters
    elif name in hooks.given_a_batch and owner.is_module:
        roles[:1] = ["batch"]
    values = (
        Unknown(How.BATCH, variance=DATA | LOCAL)
        if role == "batch"
        else given.get(role) or Unknown()
        for role in roles
    )
    return Arguments(list(values), more_keywords=Unknown())
