"""A tensor or module that the driver put on a GPU is sent to the workers.

Ray pickles the train function together with the globals and closure variables that it uses, and
with `train_loop_config`. A CUDA tensor is unpickled onto the device that it came from. Up to Ray
2.55 that can happen in a process that sees no GPU, and the job fails with `Attempting to
deserialize object on a CUDA device`. Otherwise the driver and every worker keep a copy on GPU 0,
while each worker's model is on a GPU of its own.

## Bad

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model

weights = torch.tensor([0.3, 2.0]).cuda()


def train_func():
    model = prepare_model(torch.nn.Linear(8, 2))
    criterion = torch.nn.CrossEntropyLoss(weight=weights)


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2, use_gpu=True)).fit()
```

## Good

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, get_device, prepare_model

weights = torch.tensor([0.3, 2.0])


def train_func():
    model = prepare_model(torch.nn.Linear(8, 2))
    criterion = torch.nn.CrossEntropyLoss(weight=weights.to(get_device()))


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2, use_gpu=True)).fit()
```

## Fix

Leaves the object on the CPU in the driver, and moves it to `get_device()` where the worker uses
it. It is safe when nothing but the worker computes with the object, and unsafe otherwise. There is
none when the worker writes to the tensor, or when a dataset or other library object holds it.

## Limits

A top-level function of an imported module is sent by name, so that module's globals are not
captured. A device that comes from a command-line option is not taken as evidence.
"""

from raylint.analysis.trace.runs import Job, Side
from raylint.knowledge.gpus import cuda_object_crashes
from raylint.rules.base import Rule
from raylint.rules.crossing.fix_move_in_worker import move_in_worker
from raylint.rules.crossing.placement import Placement, captured_placements


class CapturedCudaObject(Rule):
    code = "RAY101"
    sides = Side.DRIVER | Side.TRAINABLE

    def check_launch(self, job: Job) -> None:
        for placement in captured_placements(self.run, job):
            self._report_placement(job, placement)

    def _report_placement(self, job: Job, placement: Placement) -> None:
        capture = placement.captures[0]
        receivers = "trial" if job.is_tuning else "worker"
        if cuda_object_crashes(job.target, in_config=capture.route == "config"):
            outcome = f"so on {job.target.release} unpickling it crashes in a process with no GPU"
        else:
            outcome = f"so the driver and every {receivers} keep a copy on GPU 0"
        destination = "the GPU" if job.is_tuning else "get_device()"
        self.report(
            placement.call.site,
            f"`{capture.name}` is put on a GPU here and sent to the {receivers}s, {outcome}; "
            f"keep it on the CPU and move it to {destination} in the {receivers}",
            causes=[
                (capture.use, "this sends it to the workers")
                if capture.use
                else (job.site, "it is sent from here")
            ],
            fix=lambda editor: move_in_worker(editor, self.program, self.run, job, placement),
        )
