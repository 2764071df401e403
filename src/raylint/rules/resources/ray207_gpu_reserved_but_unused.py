"""A job reserves GPUs, but trains on the CPU.

`use_gpu=True` only reserves them, and so does `"gpu"` among a Tune trial's resources. XGBoost and
LightGBM use one if their parameters say so, Lightning unless its `accelerator` is `"cpu"`, and a
torch model once it has been moved there. Otherwise the job is slow, and holds GPUs that it never
uses. Under `RayDDPStrategy` and Ray's other strategies, which pick the worker's GPU,
`accelerator="cpu"` raises.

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
know, a child process, or code that was not followed. A trial's count of GPUs must be fixed in the
same way, and a trial that builds a trainer is not reported.
"""

from raylint.analysis.trace.defaults import rests_on_a_default, settled
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.signatures import underlying_function
from raylint.analysis.trace.values import Class, Value, fixed
from raylint.rules.base import Rule
from raylint.rules.resources.idle import UNUSED, training_on_cpu
from raylint.rules.resources.trials import trial_gpus
from raylint.source.parsing import Site

_DEFAULT_DEVICE = "set_default_device|set_default_tensor_type"


class GpuReservedButUnused(Rule):
    code = "RAY207"
    sides = Side.WORKER | Side.TRAINABLE

    def applies(self) -> bool:
        return self._reservation() is not None

    def _reservation(self) -> tuple[Site | None, Value] | None:
        job = self.job
        if not job.is_tuning:
            site = (job.scaling.site if job.scaling and job.scaling.made_by else None) or job.site
            return (site, job.use_gpu) if fixed(settled(job.use_gpu)) is True else None
        entry, trainable = trial_gpus(job), underlying_function(job.function)
        bases = trainable.outside_bases if type(trainable) is Class else []
        # A library's base class, or a job of the trial's own, may be what the GPU is for.
        if entry is None or self.run.jobs or not all(b.startswith("ray.tune.") for b in bases):
            return None
        return (entry.site, entry.value) if fixed(settled(entry.value)) else None

    def check_job(self) -> None:
        job = self.job
        found = training_on_cpu(self.run, job)
        site, reserved = self._reservation() or (None, None)
        if found is None or site is None or job.surroundings.imports_mention(_DEFAULT_DEVICE):
            return
        by_default = "by default " if rests_on_a_default(*found.rests_on) else ""
        who, release = (
            ("trial", "reserve none") if job.is_tuning else ("worker", "set use_gpu=False")
        )
        self.report(
            site,
            f"each {who} reserves a GPU, but {by_default}{found.why}, so {found.outcome}; "
            f"{found.remedy}, or {release}",
            causes=[
                (
                    found.site,
                    "this trains on the CPU"
                    if found.outcome == UNUSED
                    else "the CPU is chosen here",
                )
            ],
            root_cause=job,
            rests_on=[reserved, *found.rests_on],
        )
