"""A worker asks for a dataset shard that the job's `datasets` lacks.

Under Train V2 `get_dataset_shard` raises `KeyError`. Under V1 it gives `None`, and the first use of
that raises `AttributeError`. A worker that tests for `None` goes on without the data.

## Bad

```python
import ray
from ray.train import get_dataset_shard
from ray.train.torch import TorchTrainer


def train_func():
    shard = get_dataset_shard("valid")


TorchTrainer(train_func, datasets={"validation": ray.data.range(100)}).fit()
```

## Good

```python
import ray
from ray.train import get_dataset_shard
from ray.train.torch import TorchTrainer


def train_func():
    shard = get_dataset_shard("validation")


TorchTrainer(train_func, datasets={"validation": ray.data.range(100)}).fit()
```

## Limits

The name must be fixed and `datasets` fully known. The rule is silent on a call under a condition
that raylint cannot settle or in a `try` that handles the error, and under V1 on a result that is
tested for `None`, unless the test only raises an error or the job has a dataset of a like name that
nothing asks for. An early `return` is no such condition if the worker has done nothing by then.
Under a Tuner, the search space must be known to give no `datasets`.
"""

from raylint.analysis.trace.runs import Job, Side
from raylint.rules.base import Rule
from raylint.rules.crossing.job_inputs import missing_shards
from raylint.rules.wording import or_did_you_mean


class UnknownDatasetShard(Rule):
    code = "RAY106"
    sides = Side.DRIVER | Side.TRAINABLE

    def check_launch(self, job: Job) -> None:
        datasets = job.argument("datasets")
        for call, name, known, is_expected, passed_over, is_refused in missing_shards(
            self.run, job
        ):
            has = ", ".join(f'"{each}"' for each in known)
            lack = f'the job has no dataset "{name}"' + (f" (only {has})" if known else "")
            outcome = "gives None, which the worker then uses"
            if job.target.v2:
                outcome = "raises KeyError"
            elif is_refused:
                outcome = "gives None, at which the worker raises an error"
            elif passed_over:
                outcome = f'gives None, and "{passed_over}" is never read'
            remedy = f"add it to the trainer's `datasets`{or_did_you_mean(name, known)}"
            self.report(
                call.site,
                f"{lack}, so this {outcome}; {remedy}",
                causes=[
                    ((datasets and datasets.site) or job.site, "the job's datasets are set here")
                ],
                only_on=job.target if is_expected and not passed_over else None,
            )
