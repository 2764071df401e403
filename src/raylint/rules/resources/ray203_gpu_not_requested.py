"""A job needs a GPU but does not set `use_gpu=True`.

With `"GPU"` in `resources_per_worker`, `ScalingConfig` raises `` `use_gpu` is False but `GPU` was
found ``. Without it the workers reserve no GPU. If they use CUDA all the same, they crash up to Ray
2.55, which hides the node's GPUs from them. From 2.56 they all run on GPU 0, which Ray may also
give to another job, or crash on a node that has none. So do Tune trials, which reserve no GPU
unless `with_resources` or `resources_per_trial` asks for one.

## Bad

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(8, 2).cuda())


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
```

## Good

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(8, 2).cuda())


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2, use_gpu=True)).fit()
```

## Fix

Sets `use_gpu=True`. It is safe if `use_gpu` was missing beside a `"GPU"` entry. Otherwise it is
unsafe, since the job then reserves GPUs that it did not ask for. There is none if the `False` comes
from a variable that something else reads.

## Limits

`use_gpu` must be missing, fixed, or a flag that a manifest leaves off. The rule is silent on CUDA
behind `torch.cuda.is_available()`, a flag or a `try`. A device that comes from an option or a
config file is judged by its default.
"""

from functools import partial

from raylint.analysis.trace.defaults import settled
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.values import Const, Dict, fixed
from raylint.knowledge.gpus import hides_unreserved_gpus
from raylint.knowledge.libraries.ray import TUNER
from raylint.knowledge.versions import Target
from raylint.rules.base import Cause, Rule
from raylint.rules.resources.fix_resources import request_gpus
from raylint.rules.resources.gpus import gpu_by_default, gpu_entries, unconditional_cuda_use
from raylint.rules.resources.trials import reserves_no_gpu


class GpuNotRequested(Rule):
    code = "RAY203"

    def check_job(self) -> None:
        job = self.job
        site = (job.scaling and job.scaling.made_by and job.scaling.site) or job.site
        if site is None or fixed(settled(job.use_gpu), otherwise=True):
            return
        entry = next((each for each in gpu_entries(job) if each.is_fixed and each.gpus > 0), None)
        cause: Cause
        device = None
        if entry is not None:
            problem = f'resources_per_worker has "GPU": {entry.gpus:g}'
            outcome = "ScalingConfig raises ValueError"
            cause = entry.site, "this asks for a GPU"
        elif (use := unconditional_cuda_use(self.run)) is not None:
            device = gpu_by_default(use)
            problem = f"the workers use CUDA{' by default' if device else ''}"
            outcome = _without_a_gpu(self.target)
            cause = use.site, "this needs a GPU"
        else:
            self.leave_alone(site)
            return
        by_manifest = "" if type(job.use_gpu) is Const else " as the manifest runs it,"
        self.report(
            site,
            f"use_gpu is off{by_manifest} but {problem}, so {outcome}; set use_gpu=True",
            causes=[cause],
            fix=partial(request_gpus, job=job, has_gpu_entry=entry is not None),
            root_cause=job,
            rests_on=[job.use_gpu, device],
        )


class TrialWithoutGpu(Rule):
    code = "RAY203"
    sides = Side.TRAINABLE

    def check_job(self) -> None:
        job = self.job
        use = unconditional_cuda_use(self.run) if reserves_no_gpu(job) else None
        if use is None or job.site is None:
            return
        if job.call is not None and job.call.name == TUNER:
            remedy = 'pass tune.with_resources(trainable, {"gpu": 1})'
        else:
            remedy = 'pass resources_per_trial={"gpu": 1}'
        stated = job.trial_resources.origin if type(job.trial_resources) is Dict else None
        device = gpu_by_default(use)
        by_default = " by default" if stated or device else ""
        self.report(
            job.site,
            f"the trials use CUDA but reserve no GPU{by_default}, so "
            f"{_without_a_gpu(self.target)}; {remedy}",
            causes=[(use.site, "this needs a GPU"), (stated, "the resources are set here")],
            rests_on=[device],
            root_cause=job,
        )


def _without_a_gpu(target: Target) -> str:
    if hides_unreserved_gpus(target):
        return f"on {target.release} they see no GPU and crash"
    return "they take GPU 0 without reserving it, or crash on a node with none"
