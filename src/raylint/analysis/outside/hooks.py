"""Runs the methods that a framework calls on the project's objects."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from raylint.analysis.machine.containers import copy_of
from raylint.analysis.machine.loops import repeat
from raylint.analysis.machine.modules import api
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.results import new_object, opaque_result
from raylint.analysis.syntax.scopes import parameters_of
from raylint.analysis.trace.logic import DATA, LOCAL, PER_PASS, TRUE
from raylint.analysis.trace.members import class_member, own_method
from raylint.analysis.trace.provenance import inputs_of, reachable
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Arguments, Call
from raylint.analysis.trace.tags import How, Slot
from raylint.analysis.trace.values import (
    MISSING,
    NONE,
    Choice,
    Const,
    Function,
    Obj,
    Partial,
    Seq,
    Unknown,
    Value,
)
from raylint.knowledge.known import KNOWN
from raylint.knowledge.libraries.ray import REPORT_CALL
from raylint.knowledge.library import Hooks

_CALLBACK_KEYWORDS = ("callbacks", "compute_metrics")
_CALLBACK_WORDS = ("Callback", "Checkpoint", "Stopping")


def new_trainer(m: Machine, call: Call) -> Value:
    """The model of a framework's trainer class, and of its `__init__`."""
    trainer = call.receiver if type(call.receiver) is Obj else new_object(m, call)
    callbacks = (copy_of(m, each) for each in _callbacks_in(call.args))
    m.store(trainer, Slot.CALLBACKS, m.sequence(callbacks, "tuple"))
    for value in call.args.values:
        m.escape(value)
    return trainer


def _callbacks_in(args: Arguments) -> list[Value]:
    return [args.keywords[name] for name in _CALLBACK_KEYWORDS if name in args.keywords]


def run_loop(
    m: Machine, call: Call, given: Mapping[str, Value], logged: Callable[[], Value]
) -> Value:
    """A trainer's loop. `given` is what it passes to the hooks' parameters of those names.

    `logged` gives the metrics that Ray's callback reports.
    """
    trainer = call.receiver or Unknown()
    for value in call.args.values:
        m.escape(value)
    # A hook that calls `evaluate` must not set the hooks off again.
    if trainer not in m.running_trainers:
        owners = m.sequence([callbacks_of(trainer), trainer, *call.args.values], "tuple")
        m.running_trainers.append(trainer)
        _Loop(m, call, KNOWN.loops[call.name], owners, given, logged).run(trainer)
        m.running_trainers.pop()
    return opaque_result(m, call)


def callbacks_of(trainer: Value) -> Value:
    return trainer.slots.get(Slot.CALLBACKS, NONE) if type(trainer) is Obj else NONE


def each_listed(value: Value) -> list[Value]:
    """All that may be in a list of callbacks, however it is nested or chosen."""
    found = reachable([value], lambda v: inputs_of(v) if isinstance(v, Seq | Choice) else ())
    return [
        each for each in found if not isinstance(each, Seq | Choice | Const) and each is not MISSING
    ]


def run_callbacks(m: Machine, call: Call) -> None:
    """For `callbacks=[...]` in a call that has no model. Their order is not known."""
    callbacks = _callbacks_in(call.args)
    if callbacks and m.run.side is not Side.DRIVER and not call.name.startswith("ray."):
        owners = m.sequence(callbacks, "tuple")
        names = (name for each in each_listed(owners) for name in _methods_of(each))
        own = (name for name in names if name in KNOWN.callback_hooks or name.startswith("on_"))
        _Loop(m, call, Hooks(repeated=tuple(dict.fromkeys(own))), owners, {}, Unknown).run(
            call.callee
        )


def _methods_of(owner: Value) -> list[str]:
    lineage = owner.cls.lineage if type(owner) is Obj and owner.cls is not None else []
    return [name for cls in lineage for name in cls.slots if type(name) is str]


@dataclass
class _Loop:
    m: Machine
    call: Call
    hooks: Hooks
    owners: Seq
    given: Mapping[str, Value]
    logged: Callable[[], Value]

    def run(self, driver: Value) -> None:
        for name in self.hooks.before:
            self._call_hook(name)
        repeat(self.m, self.call.site, driver, self._one_pass)
        for name in self.hooks.after:
            self._call_hook(name)

    def _one_pass(self) -> None:
        m = self.m
        for name in self.hooks.repeated:
            is_periodic = name in self.hooks.periodic and self._is_defined(name)
            is_due = m.logic.new_fact(PER_PASS) if is_periodic else TRUE
            m.under(is_due, self.call.site, partial(self._call_hook, name))
        self._for_each(self.owners, self._call_function)

    def _is_defined(self, name: str) -> bool:
        return any(own_method(o, name) or _reports_in(o) == name for o in each_listed(self.owners))

    def _call_hook(self, name: str) -> None:
        if name != self.call.method and self._is_defined(name):
            self._for_each(self.owners, partial(self._call_method, name))

    def _for_each(self, owner: Value, work: Callable[[Value], None]) -> Value:
        if type(owner) is not Seq:
            work(owner)
            return NONE
        for item in list(owner.slots.values()):
            if (item := self.m.narrow(item)) is not MISSING:
                self.m.each(item, self.call.site, partial(self._for_each, work=work))
        return NONE

    def _call_function(self, owner: Value) -> None:
        if isinstance(owner, Function | Partial):
            self.m.call(owner, Arguments(more_positional=Unknown()), self.call.site)

    def _call_method(self, name: str, owner: Value) -> None:
        m, site = self.m, self.call.site
        if type(owner) is Obj and (hook := own_method(owner, name)) is not None:
            m.call(hook, _hook_arguments(self.hooks, owner, name, self.given), site)
        elif _reports_in(owner) == name and m.run.side is Side.WORKER:
            saved = Obj(type_name="ray.train.Checkpoint()")
            m.call(api(REPORT_CALL), Arguments([self.logged()], {"checkpoint": saved}), site)


def _reports_in(callback: Value) -> str | None:
    return KNOWN.report_callbacks.get(callback.type_name.removesuffix("()"))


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
