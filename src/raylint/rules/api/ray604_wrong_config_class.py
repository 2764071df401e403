"""Under Train V2, a trainer or a Tuner is given the other's config class.

V2 has config classes of its own, in `ray.train`. A trainer that is given one from `ray.air` or
`ray.tune` raises ``Invalid `ScalingConfig` type``, and so does a `RunConfig` that is given their
`CheckpointConfig` or `FailureConfig`. The other way round, a `Tuner` fails on the fields that
Train's classes have retired.

## Bad

```python
from ray.air import ScalingConfig
from ray.train.torch import TorchTrainer


def train_func():
    print("training")


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
```

## Good

```python
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer


def train_func():
    print("training")


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
```

## Fix

Safe: uses the right class, and mends the keywords that it rejects as RAY602 would. The import moves
if all of its uses want the same class; otherwise the call becomes `train.RunConfig(...)` or
`tune.RunConfig(...)`, so that one file can have both. There is no fix for a config that goes to
both a trainer and a Tuner, or for one with an argument, such as `stop`, that cannot be dropped.
Nor is there if other code may read or set an attribute that the right class ignores. In a
job that is [being upgraded](../upgrading-ray.md), it is safe only if safe fixes finish that job.

## Limits

The rule follows a config from its construction to the trainer or Tuner, and is silent if it comes
from code that raylint cannot read.
"""

from functools import partial

from raylint.analysis.trace.runs import Job, Side
from raylint.rules.api.advice import instead_of_keyword
from raylint.rules.api.configs import ConfigUse, configs_of
from raylint.rules.api.fallbacks import is_excused_call
from raylint.rules.api.fix_config_classes import (
    may_serve_another_script,
    unmendable_keywords,
    use_right_class,
)
from raylint.rules.api.shared import is_suppressed
from raylint.rules.base import Rule


class WrongConfigClass(Rule):
    code = "RAY604"
    sides = Side.DRIVER | Side.TRAINABLE

    def check_launch(self, job: Job) -> None:
        for use in configs_of(job):
            site = use.call.site
            if use.is_wrong:
                if not use.goes_with_outer and not is_excused_call(use.call, job.target):
                    self._report(use)
            elif may_serve_another_script(self.program, use):
                self.leave_alone(site)

    def _report(self, use: ConfigUse) -> None:
        taker = "Tuner" if use.job.is_tuning else "trainer"
        effect = "fit() fails" if use.job.is_tuning else "it raises ValueError"
        more = "".join(f", and {instead_of_keyword(each)}" for each in unmendable_keywords(use))
        hidden = partial(is_suppressed, code=self.code)
        self.report(
            use.call.site,
            f"under Train V2 a {taker} does not take {use.call.name}, so {effect}; "
            f"use {use.right_class}{more}",
            causes=[(use.job.site, f"it goes to this {taker}")],
            fix=partial(use_right_class, program=self.program, use=use, is_suppressed=hidden),
            only_on=use.job.target,
        )
