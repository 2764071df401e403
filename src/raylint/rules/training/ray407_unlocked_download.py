"""Several workers download a dataset into one folder at once.

Workers on one node, or on a shared disk, write and unpack the same files together. One of them can
find another's half-written archive and fail with `File not found or corrupted`. Once the files are
there it works, so the failure shows only on a fresh machine.

This rule is off by default, because workers that each have a node to themselves do not collide.

## Bad

```python
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer
from torchvision.datasets import MNIST


def train_func():
    digits = MNIST("/data/mnist", download=True)


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=4)).fit()
```

## Good

```python
from filelock import FileLock
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer
from torchvision.datasets import MNIST


def train_func():
    with FileLock("/data/mnist.lock"):
        digits = MNIST("/data/mnist", download=True)


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=4)).fit()
```

## Limits

The rule is silent under a lock or any context manager that may be one, behind a test of the rank,
with a folder for each rank, and if the driver or one rank has already downloaded the same dataset.
"""

from raylint.analysis.trace.steps import Call
from raylint.rules.base import Rule
from raylint.rules.training.downloads import is_download, is_racing
from raylint.rules.training.wording import each_worker


class UnlockedDownload(Rule):
    code = "RAY407"

    def applies(self) -> bool:
        return self.job.has_several_workers

    def on_call(self, call: Call) -> None:
        if not is_download(call):
            return
        drivers = (run for run in self.program.runs if self.job in run.jobs)
        if is_racing(self.run, call, drivers):
            self.report(
                call.site,
                f"{each_worker(self.job)} downloads into the same folder at once, so one may read "
                "another's half-written files; hold a FileLock on one shared path around it",
            )
