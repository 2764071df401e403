"""Several workers train a model that nothing keeps in step.

Gradients are averaged only when the forward pass goes through the wrapper that `prepare_model`
returns. If it is never called, if its result is dropped, or if the bare model is called instead,
each worker trains a model of its own. The job ends without an error, and the checkpoint holds what
one worker learned from its share of the data.

## Bad

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = torch.nn.Linear(8, 1)
    prepare_model(model)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for _ in range(100):
        optimizer.zero_grad()
        model(torch.randn(32, 8)).square().mean().backward()
        optimizer.step()


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=4)).fit()
```

## Good

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = torch.nn.Linear(8, 1)
    model = prepare_model(model)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for _ in range(100):
        optimizer.zero_grad()
        model(torch.randn(32, 8)).square().mean().backward()
        optimizer.step()


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=4)).fit()
```

## Fix

Unsafe: assigns a dropped result to the variable that was passed. There is no fix if later code
reads something from the model that the wrapper would hide.

## Limits

The rule is silent if DDP, FSDP, `fully_shard`, `parallelize_module`, Horovod, DeepSpeed,
Accelerate, Lightning or Transformers has the model, if its gradients or weights are reduced by
hand, or if it is handed to a library that raylint does not know. It is also silent on a model that
is built from the rank, as the members of an ensemble are, or whose forward pass talks to other
ranks. A model of unknown class counts only if it comes from the driver. An optimizer, scheduler or
loss whose class a setting chooses is taken to share nothing. So is another library's optimizer,
unless its name speaks of sharing, as `DistributedAdam` and `AllReduceSGD` do.
"""

from functools import partial

from raylint.rules.base import Rule
from raylint.rules.training.fix_training import bind_result
from raylint.rules.training.replicas import bare_training
from raylint.rules.training.wording import each_worker, written_callee
from raylint.rules.training.wrapping import would_hide_something


class ModelNotSynchronized(Rule):
    code = "RAY401"

    def applies(self) -> bool:
        return self.job.has_several_workers

    def check_job(self) -> None:
        outcome = f"{each_worker(self.job)} trains a different model"
        for model, backward, wrapping, other_mode in bare_training(self.run):
            if wrapping is None:
                self.report(
                    backward.site,
                    f"nothing averages these gradients{' by default' if other_mode else ''}, "
                    f"so {outcome}; train the model that prepare_model() returns",
                    causes=[
                        (other_mode.site, "the default settings skip this")
                        if other_mode
                        else (model.site, "this model is never wrapped")
                    ],
                )
            elif wrapping.is_dropped:
                can_bind = not would_hide_something(self.run, wrapping, model)
                self.report(
                    wrapping.site,
                    f"the result of {written_callee(wrapping)} is dropped, so {outcome}; "
                    "assign it, and train that",
                    causes=[(backward.site, "these gradients are not averaged")],
                    fix=partial(bind_result, call=wrapping, use=backward) if can_bind else None,
                )
            else:
                self.report(
                    backward.site,
                    f"this loss comes from the bare model, not from its wrapper, so {outcome}; "
                    f"call what {written_callee(wrapping)} returns",
                    causes=[(wrapping.site, "gradients are averaged only through this wrapper")],
                )
