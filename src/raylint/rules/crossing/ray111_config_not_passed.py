"""The job has a `train_loop_config`, but Ray calls the train function without it.

Ray passes the config only to a function with one required positional parameter. So
`def train_func(config=None)` gets `None`, and either fails on it or silently trains with its
fallbacks.

## Bad

```python
from ray.train.torch import TorchTrainer


def train_func(config=None):
    print((config or {}).get("lr", 0.1))


TorchTrainer(train_func, train_loop_config={"lr": 0.003}).fit()
```

## Good

```python
from ray.train.torch import TorchTrainer


def train_func(config):
    print(config.get("lr", 0.1))


TorchTrainer(train_func, train_loop_config={"lr": 0.003}).fit()
```

## Limits

The rule is silent on an empty config, on a function that has no parameter to use it by, and before
Ray 2.44, since early releases pass the config to any function. `*args` counts as required. Tune
always passes a trial its config.
"""

from raylint.analysis.trace.runs import Job, Side
from raylint.analysis.trace.signatures import function_behind, required_parameters
from raylint.rules.base import Rule
from raylint.rules.crossing.unpassed import has_entries, parameter_for_config
from raylint.source.parsing import Site


class ConfigNotPassed(Rule):
    code = "RAY111"
    sides = Side.DRIVER | Side.TRAINABLE

    def check_launch(self, job: Job) -> None:
        function = function_behind(job.function)
        if function is None or job.is_tuning or job.has_its_own_loop or not job.target.since(2, 44):
            return
        if required_parameters(job.function) != [] or not has_entries(job):
            return
        if (parameter := parameter_for_config(job, function)) is not None:
            name = parameter.name.value
            is_plain = parameter in (
                *function.node.params.posonly_params,
                *function.node.params.params,
            )
            remedy = (
                f"remove the default of `{name}`" if is_plain else "give it one, without a default"
            )
            self.report(
                Site(function.scope.file, parameter),
                f"{function.name}() has no required positional parameter, so Ray does not pass it "
                f"train_loop_config; {remedy}",
                causes=[
                    (
                        (job.call and job.call.argument_site("train_loop_config")) or job.site,
                        "this config is lost",
                    )
                ],
                only_on=job.target,
            )
