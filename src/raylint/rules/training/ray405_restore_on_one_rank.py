"""Only some ranks load weights into a model that is already wrapped.

DDP copies rank 0's weights to the other ranks once, when it wraps the model. After that it averages
gradients and never compares weights. If only rank 0 then loads a checkpoint, the replicas stay
apart for the whole run, and rank 0 is updated with gradients that were mostly computed for other
weights.

## Bad

```python
import torch
from ray.train import ScalingConfig, get_context
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = torch.nn.Linear(8, 1)
    model = prepare_model(model)
    if get_context().get_world_rank() == 0:
        model.load_state_dict(torch.load("/data/model.pt"))


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=4)).fit()
```

## Good

```python
import torch
from ray.train import ScalingConfig, get_context
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = torch.nn.Linear(8, 1)
    if get_context().get_world_rank() == 0:
        model.load_state_dict(torch.load("/data/model.pt"))
    model = prepare_model(model)


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=4)).fit()
```

## Limits

The rule is silent if the parameters are broadcast afterwards, under FSDP, and when training is over
by then, as when rank 0 loads the best weights to test them.
"""

from raylint.analysis.queries.ranks import lanes_reaching
from raylint.rules.base import Rule
from raylint.rules.training.replicas import lone_restores


class RestoreOnOneRank(Rule):
    code = "RAY405"

    def applies(self) -> bool:
        return self.job.has_several_workers

    def check_job(self) -> None:
        for load, governed, wrapping in lone_restores(self.run):
            is_first = lanes_reaching(self.run, load.path) == [0]
            self.report(
                governed.site,
                f"only {'rank 0 loads' if is_first else 'some ranks load'} these weights, after "
                "the model is wrapped, so the replicas differ from here on; "
                "load them on every rank, or before wrapping",
                causes=[
                    (wrapping.site, "rank 0's weights are copied to the others only here"),
                    (load.site if load is not governed else None, "the weights are loaded here"),
                ],
            )
