"""Lightning's trainer and Fabric."""

from __future__ import annotations

from raylint.analysis.libraries.torch.preparing import prepare_each
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.hooks import new_trainer, run_loop
from raylint.analysis.outside.registry import SYNC_TESTS, models
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Unknown, Value, fixed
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
    if call.name in _LOGS:
        return fixed(call.args.get("sync_dist")) is True and not call.args.get("rank_zero_only")
    maker = call.receiver.made_by if call.receiver is not None else None
    # Without Ray's strategy it is one process's own trainer, which waits for nobody.
    is_alone = maker is not None and maker.args.get("strategy") is None
    return False if is_alone and call.name.startswith(f"{TRAINER}.") else None
