"""The train function needs more than the config, or is called where it should be passed.

Ray calls the train function with `train_loop_config` or with nothing. With a second required
parameter, `fit()` fails with `should take in 0 or 1 required arguments`; `*args` counts as one.
Writing `train_func(config)` for `train_func` runs it on the driver and gives the trainer its
result, usually `None`.

## Bad

```python
from ray.train.torch import TorchTrainer


def train_func(config, data_path):
    print(config["lr"], data_path)


TorchTrainer(train_func, train_loop_config={"lr": 0.1}).fit()
```

## Good

```python
from ray.train.torch import TorchTrainer


def train_func(config):
    print(config["lr"], config["data_path"])


TorchTrainer(train_func, train_loop_config={"lr": 0.1, "data_path": "/data"}).fit()
```

## Limits

Parameters that a default, `functools.partial` or `self` fills do not count. The rule is silent on
a function with a decorator that may fill them.
"""

from raylint.analysis.trace.runs import Job, Side
from raylint.analysis.trace.signatures import function_behind, required_parameters
from raylint.rules.base import Rule
from raylint.rules.crossing.called_too_soon import call_in_place_of_function


class BadTrainFunction(Rule):
    code = "RAY104"
    sides = Side.DRIVER | Side.TRAINABLE

    def check_launch(self, job: Job) -> None:
        if job.is_tuning or job.site is None:
            return
        required = required_parameters(job.function) or []
        function = function_behind(job.function)
        if len(required) > 1 and function is not None:
            others = ", ".join(f"`{name}`" for name in required[1:])
            self.report(
                job.site,
                f"{function.name}() requires {len(required)} arguments but Ray passes only the "
                f"config, so fit() fails; put {others} in train_loop_config, or use partial()",
                causes=[(function.site, "it is defined here")],
            )
        call = call_in_place_of_function(self.run, job)
        if call is not None and (function := function_behind(call.callee)) is not None:
            self.report(
                job.site,
                f"{function.name}() is called on the driver and the trainer gets its result, "
                f"which it cannot call; pass `{function.name}` itself, with its settings in "
                "train_loop_config",
                causes=[(call.site, "it is called here")],
                root_cause=call,
            )
