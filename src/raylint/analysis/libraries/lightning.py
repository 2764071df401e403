"""Lightning's trainer and Fabric."""

from __future__ import annotations

from raylint.analysis.libraries.torch.preparing import prepare_each
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.hooks import new_trainer, run_loop
from raylint.analysis.outside.registry import SYNC_TESTS, models
from raylint.analysis.trace.managers import is_unsynced, open_managers
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import NONE, How, Unknown, Value, fixed, is_none, options_of
from raylint.knowledge.libraries.lightning import FABRIC, LIBRARY, LIGHTNING_MODULE, TRAINER
from raylint.knowledge.library import under

_LOGS = under(LIGHTNING_MODULE, "log log_dict")

models(TRAINER.removesuffix("()"), f"{TRAINER}.__init__")(new_trainer)


@models(LIBRARY.loops)
def _loop(m: Machine, call: Call) -> Value:
    model = call.args.get("model", 0) or Unknown()
    return run_loop(m, call, {"trainer": call.receiver or Unknown(), "pl_module": model})


@models(under(FABRIC, "setup setup_module setup_dataloaders"))
def _setup(m: Machine, call: Call) -> Value | None:
    return prepare_each(m, call, "lightning.FabricModule()")


@SYNC_TESTS.register("lightning")
def _waits_for_others(call: Call) -> bool | None:
    running = (loop.iterable for loop in call.context.loops)
    if any(map(_is_alone, (call.receiver, *running))):
        return False
    if call.name in _LOGS:
        return fixed(call.args.get("sync_dist")) is True and not call.args.get("rank_zero_only")
    managers = (each for manager in open_managers(call.context) for each in options_of(manager))
    return False if call.method == "backward" and any(map(is_unsynced, managers)) else None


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
