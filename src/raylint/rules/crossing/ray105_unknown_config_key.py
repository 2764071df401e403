"""A worker reads a key that the job's `train_loop_config` lacks.

The subscript raises `KeyError` in every worker, after the cluster has started, or hours later if
it is in code that runs at the end. The same holds for a Tune trial and its `param_space`, also read
as a `Trainable`'s `self.config`. A trainer under a Tuner has the keys of both.

## Bad

```python
from ray.train.torch import TorchTrainer


def train_func(config):
    print(config["num_epochs"])


TorchTrainer(train_func, train_loop_config={"epochs": 3}).fit()
```

## Good

```python
from ray.train.torch import TorchTrainer


def train_func(config):
    print(config["epochs"])


TorchTrainer(train_func, train_loop_config={"epochs": 3}).fit()
```

## Limits

The config must be fully known: one `update` or `**` from an unknown source, a call that may add to
it, or a searcher or scheduler that may bring keys of its own makes the rule silent. So do an `in`
test and a `try` that handles the error. Dicts inside the config, and copies of it, are checked too,
as is one that a caller passes on as `json.dumps` text. In a config that comes from a file, a key is
reported only if the worker reads it when every setting has its default. So is a key that the file
itself gives, alone or in a short list.
"""

import libcst as cst

from raylint.analysis.trace.defaults import origins
from raylint.analysis.trace.runs import Job, Side
from raylint.analysis.trace.values import is_none
from raylint.rules.base import Rule
from raylint.rules.crossing.job_inputs import missing_config_keys
from raylint.rules.wording import or_did_you_mean


class UnknownConfigKey(Rule):
    code = "RAY105"
    sides = Side.DRIVER | Side.TRAINABLE

    def check_launch(self, job: Job) -> None:
        receiver = "trial" if job.is_tuning else "worker"
        for miss in missing_config_keys(self.run, job):
            guess = or_did_you_mean(
                str(miss.key), (str(key) for key in miss.keys if key != miss.key)
            )
            lack = (
                f'the job has no {job.config_name} to hold "{miss.key}"'
                if is_none(job.config)
                else None
            )
            lack = lack or f'{job.config_name} has no "{miss.key}"'
            lack += "" if miss.is_certain else " by default"
            origin = miss.dictionary.origin or miss.dictionary.site or job.site
            remedy = f"add it there{guess or ', or use .get() with a default'}"
            error = "AttributeError" if isinstance(miss.site.node, cst.Attribute) else "KeyError"
            named = [(place, "the key comes from here") for place in origins(miss.setting)]
            self.report(
                miss.site,
                f"{lack}, so this raises {error} in the {receiver}; {remedy}",
                causes=[(origin, "the config comes from here"), *named],
                root_cause=job,
            )
