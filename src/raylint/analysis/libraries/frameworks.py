"""Lightning, Transformers, Accelerate and DeepSpeed: what they wrap, and the hooks they call."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from raylint.analysis.libraries.loaders import LOADER, prepared_loader
from raylint.analysis.libraries.networks import WRAPPED, move_to_worker, wrapper
from raylint.analysis.libraries.registry import ATTRIBUTES, CALLS, models, new_object, opaque_result
from raylint.analysis.logic import DATA, LOCAL
from raylint.analysis.machine.attributes import class_member, own_method
from raylint.analysis.machine.loops import repeat
from raylint.analysis.machine.state import Machine
from raylint.analysis.scopes import parameters_of
from raylint.analysis.trace import Arguments, Call, Side
from raylint.analysis.values import (
    MISSING,
    NONE,
    Function,
    Obj,
    Partial,
    Seq,
    Unknown,
    Value,
)
from raylint.knowledge import hooks
from raylint.knowledge.names import under
from raylint.knowledge.ranks import TRANSFORMERS_TRAINERS, members

_CALLBACKS = "<callbacks>"
_ACCELERATOR = "accelerate.Accelerator()"

CALLS["ray.train.lightning.prepare_trainer"] = lambda m, call: call.args.first
CALLS["ray.train.huggingface.transformers.prepare_trainer"] = lambda m, call: call.args.first
ATTRIBUTES["lightning.LightningModule().trainer"] = lambda m, _: Obj(
    type_name="lightning.Trainer()"
)
ATTRIBUTES["lightning.LightningDataModule().trainer"] = ATTRIBUTES[
    "lightning.LightningModule().trainer"
]
for _name, _type in (
    ("state", "transformers.TrainerState()"),
    ("args", "transformers.TrainingArguments()"),
    ("accelerator", _ACCELERATOR),
):
    for _owner in TRANSFORMERS_TRAINERS:
        ATTRIBUTES[f"{_owner}.{_name}"] = lambda m, _, name=_type: Obj(type_name=name)  # type: ignore[misc]


@models(
    under(_ACCELERATOR, "prepare prepare_model prepare_data_loader"),
    under("lightning.Fabric()", "setup setup_module setup_dataloaders"),
)
def _prepare(m: Machine, call: Call) -> Value | None:
    def prepare(value: Value) -> Value:
        m.escape(value)
        if value.type_name == LOADER:
            return prepared_loader(m, call, value, shards=True, moves=True)
        if type(value) is Obj and value.is_module:
            move_to_worker(m, call, value)
            return wrapper(m, call, value, "accelerate.PreparedModel()")
        return value

    if call.args.more_positional is not None:
        return None
    prepared = [m.each(value, call.site, prepare) for value in call.args.positional]
    return prepared[0] if len(prepared) == 1 else m.sequence(prepared, "tuple")


@models(f"{_ACCELERATOR}.unwrap_model")
def _unwrap(m: Machine, call: Call) -> Value:
    def unwrap(model: Value) -> Value:
        return model.slots.get(WRAPPED, model) if type(model) is Obj else model

    return m.each(call.args.first or Unknown(), call.site, unwrap)


@models("deepspeed.initialize")
def _deepspeed(m: Machine, call: Call) -> Value:
    for value in call.args.values:
        m.escape(value)
    model = call.args.get("model", 1) or Unknown()
    move_to_worker(m, call, model)
    engine = wrapper(m, call, model, "deepspeed.DeepSpeedEngine()")
    return m.sequence((engine, Unknown(), Unknown(), Unknown()), "tuple")


_TRAINERS = ("lightning.Trainer()", *TRANSFORMERS_TRAINERS)


@models((name.removesuffix("()") for name in _TRAINERS), members(_TRAINERS, "__init__"))
def _trainer(m: Machine, call: Call) -> Value:
    trainer = call.receiver if type(call.receiver) is Obj else new_object(m, call)
    for value in call.args.values:
        m.escape(value)
    trainer.slots[_CALLBACKS] = m.sequence(_callbacks_in(call.args), "list")
    return trainer


@models(members(TRANSFORMERS_TRAINERS, "add_callback"))
def _add_callback(m: Machine, call: Call) -> Value:
    if type(call.receiver) is Obj and (given := call.args.first) is not None:
        is_class = type(given) is not Obj and type(given) is not Unknown
        callback = m.call(given, Arguments(), call.site) if is_class else given
        earlier = call.receiver.slots.get(_CALLBACKS, NONE)
        m.store(call.receiver, _CALLBACKS, m.sequence([earlier, callback], "list"))
    return NONE


def _callbacks_in(args: Arguments) -> list[Value]:
    return [args.keywords[name] for name in hooks.CALLBACK_KEYWORDS if name in args.keywords]


@models(hooks.LIGHTNING_LOOPS, hooks.TRANSFORMERS_LOOPS)
def _loop(m: Machine, call: Call) -> Value:
    trainer = call.receiver or Unknown()
    for value in call.args.values:
        m.escape(value)
    registered = trainer.slots.get(_CALLBACKS, NONE) if type(trainer) is Obj else NONE
    given = {
        "trainer": trainer,
        "pl_module": call.args.get("model", 0) or Unknown(),
        "args": Obj(type_name="transformers.TrainingArguments()"),
        "state": Obj(type_name="transformers.TrainerState()"),
    }
    # A hook that calls `evaluate` must not set the hooks off again.
    if not any(loop.iterable is trainer for loop in m.context.loops):
        _run_hooks(m, call, trainer, [trainer, *call.args.values, registered], given)
    return opaque_result(m, call)


def run_callbacks(m: Machine, call: Call) -> None:
    """For any other framework's `callbacks=[...]`: Keras's, XGBoost's, LightGBM's."""
    callbacks = _callbacks_in(call.args)
    if callbacks and m.run.side is not Side.DRIVER and not call.name.startswith("ray."):
        _run_hooks(m, call, call.callee, callbacks, {})


def _run_hooks(
    m: Machine, call: Call, driver: Value, owners: list[Value], given: Mapping[str, Value]
) -> None:
    def call_hooks(owner: Value, once: bool) -> Value:
        if type(owner) is Seq:
            for item in list(owner.slots.values()):
                if item is not MISSING:
                    m.each(m.narrow(item), call.site, lambda each: call_hooks(each, once))
        elif isinstance(owner, Function | Partial) and not once:
            m.call(owner, Arguments(more_positional=Unknown()), call.site)
        elif type(owner) is Obj and owner.cls is not None:
            for name in _hook_names(owner, once):
                if (hook := own_method(owner, name)) is not None and name != call.method:
                    m.call(hook, _hook_arguments(owner, name, given), call.site)
        return NONE

    everything = m.sequence(owners, "tuple")

    def one_pass() -> None:
        call_hooks(everything, once=False)

    call_hooks(everything, once=True)
    repeat(m, call.site, driver, one_pass)


def _hook_names(owner: Obj, once: bool) -> Iterator[str]:
    if once:
        yield from hooks.SETUP_HOOKS
        return
    lineage = owner.cls.lineage if owner.cls is not None else []
    names = dict.fromkeys(str(name) for cls in lineage for name in cls.slots)
    yield from (name for name in names if name in hooks.LOOP_HOOKS or name.startswith("on_"))


def _hook_arguments(owner: Obj, name: str, given: Mapping[str, Value]) -> Arguments:
    function = class_member(owner.cls.lineage, name) if owner.cls is not None else None
    parameters = parameters_of(function.node)[1:] if type(function) is Function else []
    roles = [parameter.name.value for parameter in parameters]
    package = next((each for each in hooks.CALLBACK_PARAMETERS if each in owner.type_name), None)
    if package and any(word in owner.type_name for word in ("Callback", "Checkpoint", "Stopping")):
        leading = hooks.CALLBACK_PARAMETERS[package]
        roles[: len(leading)] = leading
    elif name in hooks.STEP_HOOKS and owner.is_module:
        roles[:1] = ["batch"]
    values = (
        Unknown("batch", variance=DATA | LOCAL) if role == "batch" else given.get(role) or Unknown()
        for role in roles
    )
    return Arguments(list(values), more_keywords=Unknown())
