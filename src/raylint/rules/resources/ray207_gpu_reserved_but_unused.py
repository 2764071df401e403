"""A job reserves GPUs, but trains on the CPU.

`use_gpu=True` only reserves them. XGBoost and LightGBM use one if their parameters say so,
Lightning unless its `accelerator` is `"cpu"`, and a torch model once it has been moved there.
Otherwise the job is slow, and holds GPUs that it never uses. Under `RayDDPStrategy` and Ray's
other strategies, which pick the worker's GPU, `accelerator="cpu"` raises.

## Bad

```python
import xgboost
from ray.train import ScalingConfig
from ray.train.xgboost import XGBoostTrainer


def train_func():
    xgboost.train({"tree_method": "hist"}, xgboost.DMatrix("/data/rows.buffer"))


XGBoostTrainer(train_func, scaling_config=ScalingConfig(use_gpu=True)).fit()
```

## Good

```python
import xgboost
from ray.train import ScalingConfig
from ray.train.xgboost import XGBoostTrainer


def train_func():
    xgboost.train({"tree_method": "hist", "device": "cuda"}, xgboost.DMatrix("/data/rows.buffer"))


XGBoostTrainer(train_func, scaling_config=ScalingConfig(use_gpu=True)).fit()
```

## Limits

`use_gpu` must be fixed, or a flag that a manifest sets. The rule is silent if anything in the
worker may use a GPU: a move, a `device=`, `set_default_device`, a package that raylint does not
know, a child process, or code that was not followed.
"""

from raylint.analysis.trace.defaults import rests_on_a_default, settled
from raylint.analysis.trace.values import fixed
from raylint.rules.base import Rule
from raylint.rules.resources.idle import UNUSED, training_on_cpu

_DEFAULT_DEVICE = "set_default_device|set_default_tensor_type"


class GpuReservedButUnused(Rule):
    code = "RAY207"

    def applies(self) -> bool:
        return fixed(settled(self.job.use_gpu)) is True

    def check_job(self) -> None:
        job = self.job
        found = training_on_cpu(self.run, job)
        site = (job.scaling.site if job.scaling and job.scaling.made_by else None) or job.site
        if found is None or site is None or job.surroundings.imports_mention(_DEFAULT_DEVICE):
            return
        by_default = "by default " if rests_on_a_default(*found.rests_on) else ""
        self.report(
            site,
            f"each worker reserves a GPU, but {by_default}{found.why}, so {found.outcome}; "
            f"{found.remedy}, or set use_gpu=False",
            causes=[
                (
                    found.site,
                    "this trains on the CPU"
                    if found.outcome == UNUSED
                    else "the CPU is chosen here",
                )
            ],
            root_cause=job,
            rests_on=[job.use_gpu, *found.rests_on],
        )
