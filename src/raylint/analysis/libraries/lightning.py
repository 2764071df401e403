"""Lightning's trainer and Fabric."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from functools import partial

from raylint.analysis.libraries.torch.preparing import prepare_each
from raylint.analysis.libraries.torchmetrics import collection_keys
from raylint.analysis.machine.containers import key_value
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.hooks import callbacks_of, each_listed, new_trainer, run_loop
from raylint.analysis.outside.registry import SYNC_TESTS, models
from raylint.analysis.syntax.scopes import words_in
from raylint.analysis.trace.managers import is_held_back
from raylint.analysis.trace.provenance import inputs_of, reachable
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How, Slot
from raylint.analysis.trace.values import (
    NONE,
    REST,
    Choice,
    Dict,
    Function,
    Kind,
    Obj,
    Seq,
    Unknown,
    Value,
    fixed,
    is_none,
    options_of,
)
from raylint.knowledge.libraries.lightning import (
    CONFIGURE_OPTIMIZERS,
    FABRIC,
    LIBRARY,
    LOGS,
    OWN_METRICS,
    RATE_KEYS,
    RATE_MONITOR,
    SILENT_CALLBACKS,
    TRAINER,
)
from raylint.knowledge.library import under

_PLAIN_BASES = under("lightning", "LightningModule Callback")
_WRITES_METRICS = re.compile(
    r"callback_metrics\s*(?:\.update|\[[^]]*\]\s*=[^=])|\.callbacks\s*(?:\+?=|\.append|\.extend)"
)

models(TRAINER.removesuffix("()"), f"{TRAINER}.__init__")(new_trainer)


@models(LIBRARY.loops)
def _loop(m: Machine, call: Call) -> Value:
    trainer, model = call.receiver or Unknown(), call.args.get("model", 0) or Unknown()
    given = {"trainer": trainer, "pl_module": model}
    return run_loop(m, call, given, partial(_callback_metrics, m, trainer, model))


@models(LOGS)
def _log(m: Machine, call: Call) -> Value:
    logged, given = _logged(m), call.args.first or Unknown()
    names = [given] if call.method == "log" else map(key_value, _keys_of(m, given))
    for name in (option for each in names for option in options_of(each)):
        known = fixed(name) if type(fixed(name)) is str else None
        # `on_step` with `on_epoch` makes three keys, and several loaders make one each.
        keys = (known, f"{known}_step", f"{known}_epoch", f"{known}/dataloader_idx_*")
        for key in keys if known is not None else (REST,):
            m.overwrite(logged, key, Unknown(kind=Kind.NUMBER))
    return NONE


def _keys_of(m: Machine, metrics: Value) -> list[Hashable]:
    return [
        key
        for each in options_of(metrics)
        for key in (each.slots if type(each) is Dict else collection_keys(m, each) or (REST,))
    ]


def _logged(m: Machine) -> Dict:
    logged = m.group.slots.get(Slot.LOGGED)
    if type(logged) is not Dict:
        logged = Dict(type_name="dict", serial=m.run.serial + 1)
        m.overwrite(m.group, Slot.LOGGED, logged)
    return logged


def _callback_metrics(m: Machine, trainer: Value, model: Value) -> Value:
    metrics = m.dictionary({**_logged(m).slots, **dict.fromkeys(OWN_METRICS, Unknown())})
    loggers = (*options_of(model), *each_listed(callbacks_of(trainer)))
    if not all(_logs_only_in_sight(m, each) for each in loggers) or _is_tampered_with(m):
        metrics.slots[REST] = Unknown()
    elif any(each.type_name == RATE_MONITOR for each in loggers):
        metrics.slots.update(dict.fromkeys((RATE_KEYS, *_named_rates(m)), Unknown()))
    return metrics


def _named_rates(m: Machine) -> Iterator[Hashable]:
    """The keys for the schedulers that `configure_optimizers` gives names to."""
    frames = (f for f in m.run.frames if f.function and f.function.name == CONFIGURE_OPTIMIZERS)
    results = [frame.result for frame in frames]
    if not results:
        yield REST
    for each in reachable(results, _scheduler_configs):
        if type(each) is Dict:
            names = options_of(each.slots.get("name"))
            yield from (f"{fixed(name)}*" if fixed(name) else REST for name in names)
            yield from () if each.is_fully_known else (REST,)
        elif type(each) is Unknown and not each.type_name.startswith("torch."):
            yield REST


def _scheduler_configs(value: Value) -> Sequence[Value]:
    if type(value) is Dict:
        return options_of(value.slots.get("lr_scheduler"))
    return inputs_of(value) if isinstance(value, Seq | Choice) else ()


def _logs_only_in_sight(m: Machine, owner: Value) -> bool:
    if type(owner) is not Obj:
        return False
    if owner.cls is not None:
        return _PLAIN_BASES.issuperset(owner.cls.outside_bases) and not _logs_elsewhere(m, owner)
    is_rays = owner.type_name.removesuffix("()") in LIBRARY.report_callbacks
    return is_rays or owner.type_name.endswith((*SILENT_CALLBACKS, RATE_MONITOR))


def _logs_elsewhere(m: Machine, owner: Obj) -> bool:
    """Whether it logs in a hook that has not been run yet, or that raylint does not know."""
    entered = {frame.function for frame in m.run.frames}
    members = (
        each for cls in (owner.cls.lineage if owner.cls else ()) for each in cls.slots.values()
    )
    return any(
        not words_in(each.node).isdisjoint(("log", "log_dict"))
        for each in members
        if type(each) is Function and each not in entered
        if not each.name.startswith(("test_", "predict_", "on_test_", "on_predict_"))
    )


def _is_tampered_with(m: Machine) -> bool:
    """Whether code may write into the trainer's metrics, or log where it is not followed."""
    files = {frame.scope.file for frame in m.run.frames}
    is_hidden = m.run.unseen.is_open or not m.run.unseen.words.isdisjoint(("log", "log_dict"))
    return is_hidden or any(_WRITES_METRICS.search(file.text) for file in files)


@models(under(FABRIC, "setup setup_module setup_dataloaders"))
def _setup(m: Machine, call: Call) -> Value | None:
    return prepare_each(m, call, "lightning.FabricModule()")


@SYNC_TESTS.register("lightning")
def _waits_for_others(call: Call) -> bool | None:
    running = (loop.iterable for loop in call.context.loops)
    if any(map(_is_alone, (call.receiver, *running))):
        return False
    if call.name in LOGS:
        return fixed(call.args.get("sync_dist")) is True and not call.args.get("rank_zero_only")
    return False if call.method == "backward" and is_held_back(call.context) else None


def _is_alone(owner: Value | None) -> bool:
    """Whether a trainer or Fabric is one process's own, and waits for nobody."""
    if type(owner) is Unknown and owner.is_from(How.ATTRIBUTE, "strategy"):
        owner = owner.inputs[0]
    maker = owner.made_by if owner is not None else None
    if owner is None or maker is None or owner.type_name not in (TRAINER, FABRIC):
        return False
    strategies = options_of(maker.args.get("strategy")) or [NONE]
    if all("SingleDevice" in each.type_name for each in strategies):
        return True
    is_automatic = all(is_none(each) or fixed(each) == "auto" for each in strategies)
    return is_automatic and (owner.type_name == TRAINER or fixed(maker.args.get("devices")) == 1)
