"""The optimizer holds parameters that sharding then replaces.

FSDP and `fully_shard` put new, sharded parameters in place of a model's own. An optimizer that was
built earlier keeps the old ones, which get no gradients, so its `step()` changes nothing. There is
no error, and the loss never falls. DDP keeps the parameters, so the same order is harmless there.

## Bad

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, get_device, prepare_model


def train_func():
    model = torch.nn.Linear(8, 1)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    model = prepare_model(model, parallel_strategy="fsdp")
    for step in range(100):
        optimizer.zero_grad()
        model(torch.randn(32, 8, device=get_device())).mean().backward()
        optimizer.step()


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=4, use_gpu=True)).fit()
```

## Good

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, get_device, prepare_model


def train_func():
    model = torch.nn.Linear(8, 1)
    model = prepare_model(model, parallel_strategy="fsdp")
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for step in range(100):
        optimizer.zero_grad()
        model(torch.randn(32, 8, device=get_device())).mean().backward()
        optimizer.step()


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=4, use_gpu=True)).fit()
```

## Limits

The rule is silent with `use_orig_params=True` or ignored modules, on an optimizer that is not used
after the sharding or whose groups are filled anew, and on a `parameters()` generator that is only
consumed afterwards. `prepare_model` does not shard for one worker.
"""

from raylint.rules.base import Rule
from raylint.rules.training.stale_parameters import stale_optimizers
from raylint.rules.training.wording import written_callee


class OptimizerBeforeSharding(Rule):
    code = "RAY412"

    def check_job(self) -> None:
        for optimizer, sharding in stale_optimizers(self.run):
            name = written_callee(sharding)
            self.report(
                optimizer.site,
                f"{name} replaces the parameters that this optimizer holds, so they are never "
                f"trained; take the parameters, and build the optimizer, after {name}",
                causes=[(sharding.site, "the model gets new parameters here")],
            )
