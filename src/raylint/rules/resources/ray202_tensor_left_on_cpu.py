"""A tensor that was left on the CPU meets a model that is on a GPU.

`prepare_model` moves the model to the worker's GPU, and `prepare_data_loader` and
`iter_torch_batches` move their batches. Any other tensor stays where it was made, and using it with
the model's output fails with `Expected all tensors to be on the same device`. With several workers
DDP moves the model's inputs itself, though not the targets. With one worker Ray does not wrap the
model, so the inputs fail too.

## Bad

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(8, 2))
    inputs, targets = torch.randn(4, 8), torch.randn(4, 2)
    loss = torch.nn.functional.mse_loss(model(inputs), targets)


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2, use_gpu=True)).fit()
```

## Good

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, get_device, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(8, 2))
    inputs, targets = torch.randn(4, 8), torch.randn(4, 2)
    loss = torch.nn.functional.mse_loss(model(inputs), targets.to(get_device()))


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2, use_gpu=True)).fit()
```

## Fix

Safe: adds `.to(get_device())` where the two meet, or to a loss's class weights. There is none in a
function that the driver also runs, or that is also given values which must not be moved.

## Limits

`use_gpu` must be fixed, set by a manifest, or `torch.cuda.is_available()`. The tensor must be known
to be on the CPU: made by one of torch's factories, moved there, or a batch of an unprepared loader
over tensors, a torchvision dataset, or a project's dataset that names no device. Indices and 0-dim
tensors may stay on the CPU. Tensors that a module holds are not followed.
"""

from functools import partial

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.trace.defaults import settled
from raylint.analysis.trace.devices import driver_has_cuda
from raylint.analysis.trace.values import fixed
from raylint.rules.base import Rule
from raylint.rules.resources.fix_move_operands import move_operands
from raylint.rules.resources.mixed_devices import mismatches
from raylint.rules.resources.operands import Operand


class TensorLeftOnCpu(Rule):
    code = "RAY202"

    def applies(self) -> bool:
        use_gpu = self.job.use_gpu
        cases = cases_of(self.run, use_gpu, driver_has_cuda(self.run))
        return bool(cases) and all(fixed(settled(each)) for _, each in cases)

    def check_job(self) -> None:
        for mismatch in mismatches(self.run):
            stray = mismatch.strays[0]
            other = "the model that it goes into" if mismatch.is_input else "the model's output"
            self.report(
                mismatch.step.site,
                f"{_name_of(stray)} is on the CPU but {other} is on the worker's GPU, so this "
                "raises a device mismatch; use the copy that its .to(get_device()) returns",
                causes=[(stray.origin, "it is on the CPU from here")],
                fix=partial(move_operands, mismatch=mismatch),
                root_cause=self.job,
                rests_on=[self.job.use_gpu],
            )


def _name_of(operand: Operand) -> str:
    written = operand.site.source if operand.site is not None else ""
    return f"`{written}`" if 0 < len(written) <= 40 and written.isprintable() else "a tensor"
