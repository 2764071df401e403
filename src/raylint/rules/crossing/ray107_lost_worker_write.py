"""A worker writes to a driver's variable that the driver reads after `fit()`.

Each worker is a process of its own, with a copy of whatever the train function uses. What it
appends or assigns stays in that copy. Nothing fails: the driver just finds the list empty, or the
variable as it left it. Results come back through `ray.train.report`, a checkpoint or an actor.

A model is no different: the workers train their copies, so the one that the driver runs or saves
after `fit()` still has its initial weights. The same holds for a Tune trial.

## Bad

```python
from ray.train.torch import TorchTrainer

losses = []


def train_func():
    losses.append(0.25)


TorchTrainer(train_func).fit()
print(losses)
```

## Good

```python
import tempfile

from ray.train import Checkpoint, report
from ray.train.torch import TorchTrainer


def train_func():
    with tempfile.TemporaryDirectory() as folder:
        report({"losses": [0.25]}, checkpoint=Checkpoint.from_directory(folder))


result = TorchTrainer(train_func).fit()
print(result.metrics["losses"])
```

## Limits

Variables, attributes, lists, sets and dicts are followed, and torch modules that an optimizer or a
framework trains; other changes to tensors and arrays are not. The rule is silent if the driver sets
the variable itself after `fit()`, and on a model if it then loads any weights or changes that one.
"""

from raylint.analysis.trace.runs import Job, Side
from raylint.rules.base import Rule
from raylint.rules.crossing.lost_writes import lost_writes
from raylint.rules.crossing.untrained import untrained_uses


class LostWorkerWrite(Rule):
    code = "RAY107"
    sides = Side.DRIVER | Side.TRAINABLE

    def check_launch(self, job: Job) -> None:
        receiver = "trial" if job.is_tuning else "worker"
        for write, read in lost_writes(self.run, job):
            self.report(
                write.site,
                f"this changes only the {receiver}'s copy, so `{read.source}` is unchanged when "
                "the driver reads it after fit(); save it in a reported checkpoint, or in an actor",
                causes=[(read, "the driver reads it here")],
            )
        for name, use, training, is_saved in untrained_uses(self.run, job):
            self.report(
                use.site,
                f"only the {receiver}s' copies of `{name}` are trained, so this "
                f"{'saves' if is_saved else 'runs'} the weights from before fit(); report the "
                "trained ones in a checkpoint, and load them here first",
                causes=[(training.site, f"each {receiver} trains its own copy here")],
            )
