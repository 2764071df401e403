"""Several workers share one GPU under the NCCL backend.

With `"GPU"` at 0.5 or less, Ray packs two or more workers onto one device. NCCL, which is the
default backend on GPUs, refuses that at the first collective call, with `Duplicate GPU detected`.
Gloo allows it.

## Bad

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(8, 2))


scaling = ScalingConfig(num_workers=2, use_gpu=True, resources_per_worker={"GPU": 0.5})
TorchTrainer(train_func, scaling_config=scaling).fit()
```

## Good

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchConfig, TorchTrainer, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(8, 2))


scaling = ScalingConfig(num_workers=2, use_gpu=True, resources_per_worker={"GPU": 0.5})
TorchTrainer(train_func, scaling_config=scaling, torch_config=TorchConfig(backend="gloo")).fit()
```

## Limits

The share must be fixed or have a default. The rule is silent with
`placement_strategy="STRICT_SPREAD"`, which gives each worker a node of its own, and on trainers
other than `TorchTrainer`. It does not know when the other resources that a worker asks for leave
room for only one on a node.
"""

from raylint.analysis.trace.logic import TRUE
from raylint.rules.base import Rule
from raylint.rules.resources.gpus import gpu_entries, placement_strategy, uses_nccl


class SharedGpuWithNccl(Rule):
    code = "RAY205"

    def applies(self) -> bool:
        job = self.job
        may_share = placement_strategy(job) not in ("STRICT_SPREAD", None)
        return job.has_several_workers and may_share and uses_nccl(job)

    def check_job(self) -> None:
        for entry in gpu_entries(self.job):
            is_shared_by_default = self.run.logic.by_default(self.job.several) == TRUE
            if (entry.is_fixed or is_shared_by_default) and 0 < entry.gpus <= 0.5:
                share = f"{entry.gpus:g}{'' if entry.is_fixed else ' (the default)'}"
                self.report(
                    entry.site,
                    f'with "GPU": {share} Ray puts several workers on one GPU, which NCCL '
                    'refuses; set "GPU": 1, or pass torch_config=TorchConfig(backend="gloo")',
                    causes=[(self.job.site, "this trainer uses NCCL")],
                    root_cause=self.job,
                    rests_on=[entry.value],
                )
