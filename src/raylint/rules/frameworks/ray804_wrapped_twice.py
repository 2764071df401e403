"""The result of `prepare_model` is given to a framework that wraps the model itself.

With several workers `prepare_model` returns a `DistributedDataParallel` around the model. A
Transformers `Trainer` keeps only the columns that the model's `forward` names, and the wrapper's
names none, so training raises `The batch received was empty`. Where the columns survive, and under
Accelerate or DeepSpeed, the model is wrapped a second time: the gradients are exchanged twice, and
the weights' names begin with `module.module.`. What a Trainer's `model_init` returns counts as its
model.

## Bad

```python
import torch
from accelerate import Accelerator
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(8, 1))
    model = Accelerator().prepare(model)


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
```

## Good

```python
import torch
from accelerate import Accelerator
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer


def train_func():
    model = torch.nn.Linear(8, 1)
    model = Accelerator().prepare(model)


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
```

## Limits

It is silent with one worker, with `parallel_strategy=None`, where separate settings decide on the
two wrappers, and where Ray's FSDP wrapper goes to a framework that is set up for FSDP.
"""

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.ranks import with_several_workers
from raylint.analysis.queries.unseen import has_escaped
from raylint.analysis.trace.defaults import is_commanded
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import Slot
from raylint.analysis.trace.values import (
    NO,
    Const,
    Obj,
    Value,
    default_of,
    fixed,
    is_none,
    made_by,
    options_of,
)
from raylint.knowledge.libraries.accelerate import ACCELERATOR
from raylint.knowledge.libraries.ray import BATCHES, PREPARE_MODEL
from raylint.knowledge.libraries.transformers import TRAINER_CONSTRUCTORS
from raylint.knowledge.library import under
from raylint.rules.base import Rule
from raylint.rules.frameworks.hugging_face import given, loops_of, model_of, option, trainer_of

_ACCELERATE = under(ACCELERATOR, "prepare prepare_model")
_AGAIN = "wraps it a second time, so the gradients are exchanged twice"


class WrappedTwice(Rule):
    code = "RAY804"
    covers_unknown_jobs = True

    def applies(self) -> bool:
        return self.job.has_several_workers

    def on_call(self, call: Call) -> None:
        if call.name in TRAINER_CONSTRUCTORS:
            self._check_trainer(call)
        elif call.name == "deepspeed.initialize":
            self._check(call, call.args.get("model", 1), "DeepSpeed", _AGAIN, takes_fsdp=False)
        elif (
            call.name in _ACCELERATE
            and fixed(call.args.keywords.get("evaluation_mode", NO)) is False
        ):
            maker = call.receiver.made_by if call.receiver is not None else None
            takes_fsdp = maker is None or not is_none(maker.args.get("fsdp_plugin"))
            for model in call.args.values:
                self._check(call, model, "Accelerate", _AGAIN, takes_fsdp)

    def _check_trainer(self, call: Call) -> None:
        arguments, loops = given(call, "args"), loops_of(self.run, call)
        is_streamed = any(e.type_name == BATCHES for e in options_of(given(call, "train_dataset")))
        drops = option(arguments, "remove_unused_columns") is None and not is_streamed
        drops = drops and call.name.startswith("transformers.")
        may_train = has_escaped(self.run, [trainer_of(call)]) or not loops
        if drops or may_train or any(each.method == "train" for each in loops):
            outcome = "finds no column that its forward() names, so it drops them all and raises"
            takes_fsdp = option(arguments, "fsdp") is not None
            model = model_of(self.run, call)
            self._check(call, model, "the Trainer", outcome if drops else _AGAIN, takes_fsdp)

    def _check(
        self, call: Call, model: Value | None, framework: str, outcome: str, takes_fsdp: bool
    ) -> None:
        logic, path = self.run.logic, with_several_workers(self.run, call)
        for gate, each in cases_of(self.run, model, path):
            preparing = made_by(each, PREPARE_MODEL)
            if preparing is None or type(each) is not Obj or Slot.WRAPPED not in each.slots:
                continue
            chosen = preparing.args.get("parallel_strategy", 2) or Const("ddp")
            strategies = {fixed(default_of(e)) for _, e in cases_of(self.run, chosen, gate)}
            if not strategies <= ({"ddp"} if takes_fsdp else {"ddp", "fsdp"}):
                continue
            # Two settings that choose between the wrappers look as if both could hold.
            is_followed = logic.implies(with_several_workers(self.run, preparing), gate)
            if is_followed or logic.implies(path, gate):
                is_certain = type(chosen) is Const or is_commanded(chosen)
                by_default = "" if is_certain or not default_of(chosen) else " by default"
                self.report(
                    preparing.site,
                    f"prepare_model() wraps the model{by_default}, and {framework} then {outcome}; "
                    f"remove this call, since {framework} moves and wraps the model itself",
                    causes=[(call.site, f"{framework} is given the wrapper here")],
                    rests_on=[chosen],
                )
