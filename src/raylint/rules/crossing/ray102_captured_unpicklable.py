"""Something that cannot be pickled is sent to the workers.

Ray pickles the train function together with the globals and closure variables that it uses, and
with `train_loop_config`. A lock, a generator, a socket, a database connection, a file open for
writing, a `SummaryWriter`, an `evaluate` metric or a `torch.jit.script` function stops that, and
`fit()` fails with `Could not serialize` or a `PicklingError`. A use in a helper, a method or a
branch that never runs is enough to send it. The same holds for a Tune trainable, and for what the
legacy `TransformersTrainer` and `LightningTrainer` are given.

## Bad

```python
from ray.train.torch import TorchTrainer

log = open("progress.txt", "w")


def train_func():
    log.write("started")


TorchTrainer(train_func).fit()
```

## Good

```python
from ray.train.torch import TorchTrainer


def train_func():
    with open("progress.txt", "w") as log:
        log.write("started")


TorchTrainer(train_func).fit()
```

## Limits

Loggers and files open for reading are not reported, nor is anything inside an object whose class
has `__getstate__` or `__reduce__`, or derives from a class that raylint does not know. A top-level
function of an imported module is sent by name, so that module's globals are not captured. A
scripted module is not reported, and nor is what goes through a `LightningConfigBuilder`.
"""

from raylint.analysis.trace.runs import Job, Side
from raylint.rules.base import Rule
from raylint.rules.crossing.unpicklable import unpicklable_captures


class CapturedUnpicklable(Rule):
    code = "RAY102"
    sides = Side.DRIVER | Side.TRAINABLE

    def check_launch(self, job: Job) -> None:
        receiver = "trial" if job.is_tuning else "worker"
        for site, what, capture in unpicklable_captures(self.run, job):
            self.report(
                site,
                f"`{capture.name}` is {what} and is sent to the {receiver}s, so pickling it "
                f"fails before training starts; make it in the {receiver}",
                causes=[(capture.use or job.site, "this sends it along")],
            )
