"""A search space is put where Tune does not sample it, or cannot deliver it.

When a Tuner is given a V1 trainer, each top-level key of `param_space` is an argument of that
trainer's constructor. Any other key fails every trial with `TypeError`; the train function's values
belong under `"train_loop_config"`.

A V2 trainer samples nothing. A `tune.uniform(...)` in its `train_loop_config` reaches the workers
as that object and not as a number, unless a Tuner has replaced it first. So a trial must pass on
the config that it is given, and not the space.

## Bad

```python
from ray import tune
from ray.train.torch import TorchTrainer


def train_func(config):
    print(config["lr"] / 10)


TorchTrainer(train_func, train_loop_config={"lr": tune.loguniform(1e-4, 1e-1)}).fit()
```

## Good

```python
from ray import tune
from ray.train.torch import TorchTrainer


def train_func(config):
    print(config["lr"] / 10)


def trial(config):
    TorchTrainer(train_func, train_loop_config=config).fit()


tune.Tuner(trial, param_space={"lr": tune.loguniform(1e-4, 1e-1)}).fit()
```

## Limits

Silent if the code calls `.sample()` itself, on `sample_from`, and on a V1 trainer's own
`train_loop_config`, which its `fit()` samples. The keys that a project's subclass of a trainer
takes, or a legacy trainer, are not checked.
"""

from raylint.analysis.queries.configs import reporter_of
from raylint.analysis.trace.runs import Job, Side
from raylint.rules.api.misplaced import stray_keys, unsampled_entries
from raylint.rules.api.search_space import sampled_entries
from raylint.rules.api.shared import is_checked
from raylint.rules.base import Rule
from raylint.rules.wording import listed

_MOST_KEYS_NAMED = 3


class SearchSpaceMisplaced(Rule):
    code = "RAY609"
    sides = Side.DRIVER | Side.TRAINABLE

    def check_launch(self, job: Job) -> None:
        if not is_checked(job.target) or job.call is None:
            return
        trainer = reporter_of(self.run, job)
        if trainer is not job and not trainer.target.v2 and trainer.call is not None:
            keys = stray_keys(job, trainer)
            name = trainer.call.name.rpartition(".")[2]
            for site in list(keys.values())[:1]:
                self.report(
                    site or job.call.site,
                    f"Tune passes each top-level key of {job.config_name} to {name}(), which does "
                    f"not take {_named(list(keys))}, so the train function never gets "
                    f"{'it' if len(keys) == 1 else 'them'}; put what it reads in a dict under "
                    '"train_loop_config"',
                    causes=[(trainer.site, "this is what is tuned")],
                    root_cause=trainer,
                )
        elif not job.is_tuning and job.target.v2 and job.tuned_by is None:
            entries = unsampled_entries(self.program, self.run, job)
            searched = sampled_entries(self.run.job.config) if self.run.job else {}
            is_bypassed = entries.keys() <= searched.keys()
            for sampler in list(entries.values())[:1]:
                self.report(
                    job.call.argument_site(job.config_name) or job.call.site,
                    _unsampled(_named(list(entries)), is_bypassed),
                    causes=[
                        (
                            sampler.site,
                            "the workers get this" if is_bypassed else "this is never sampled",
                        )
                    ],
                    root_cause=self.run if is_bypassed else None,
                    only_on=job.target,
                )


def _unsampled(keys: str, is_bypassed: bool) -> str:
    outcome = "so the workers get Tune's search space in place of a value"
    if is_bypassed:
        return (
            f"this does not take {keys} from the trial's config, {outcome}; pass the config that "
            "the trial's function is given"
        )
    return (
        f"no Tuner samples {keys}, {outcome}; give the space to a Tuner whose function builds "
        "this trainer from its config, or pass plain values"
    )


def _named(keys: list[str]) -> str:
    names = [f'"{key}"' for key in keys]
    return listed(names if len(names) <= _MOST_KEYS_NAMED else [*names[:2], "the rest"])
