"""Under Train V2, a trainer is given to a `Tuner` as its trainable.

A V1 trainer was a Tune trainable. A V2 trainer is not, and the `Tuner` raises `Improper 'run'`.
Tune a function that builds the trainer from the trial's config and fits it; `TuneReportCallback`
passes the workers' reports on to Tune.

## Bad

```python
from ray import train, tune
from ray.train.torch import TorchTrainer


def train_func(config):
    train.report({"loss": config["lr"]})


trainer = TorchTrainer(train_func)
tune.Tuner(trainer, param_space={"train_loop_config": {"lr": tune.uniform(0, 1)}}).fit()
```

## Good

```python
from ray import train, tune
from ray.train.torch import TorchTrainer
from ray.tune.integration.ray_train import TuneReportCallback


def train_func(config):
    train.report({"loss": config["lr"]})


def trial(config):
    run_config = train.RunConfig(callbacks=[TuneReportCallback()])
    TorchTrainer(train_func, train_loop_config=config, run_config=run_config).fit()


tune.Tuner(trial, param_space={"lr": tune.uniform(0, 1)}).fit()
```

## Fix

Unsafe, and only in a [migration of the whole job](../upgrading-ray.md): gives Tune
`_as_trainable(trainer)`, a helper whose trials each fit a copy of the trainer.

## Limits

The rule is silent on a trainer that comes from code which raylint cannot read.
"""

from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Obj, Value, options_of
from raylint.knowledge.known import TRAINER_NAMES
from raylint.knowledge.libraries.ray import TUNER
from raylint.rules.api.advice import TUNE_A_FUNCTION
from raylint.rules.api.fallbacks import is_excused_call
from raylint.rules.base import Rule


class TrainerPassedToTuner(Rule):
    code = "RAY606"
    sides = Side.DRIVER | Side.TRAINABLE

    def applies(self) -> bool:
        return self.target.v2

    def on_call(self, call: Call) -> None:
        if call.name not in (TUNER, f"{TUNER}.restore"):
            return
        trainable = call.args.get("trainable", 0 if call.name == TUNER else 1)
        trainer = next(filter(_is_trainer, options_of(trainable)), None)
        if trainer is not None and not is_excused_call(call, self.target):
            self.report(
                call.site,
                "under Train V2 a trainer is not a trainable, so the Tuner raises TuneError; "
                + TUNE_A_FUNCTION,
                causes=[(trainer.site, "the trainer is built here")],
                only_on=self.target,
            )


def _is_trainer(value: Value) -> bool:
    return type(value) is Obj and value.type_name.removesuffix("()") in TRAINER_NAMES
