"""The train function needs more than the config, or is called where it should be passed.

Ray calls the train function with `train_loop_config` or with nothing. With a second required
parameter, `fit()` fails with `should take in 0 or 1 required arguments`; `*args` counts as one.
Writing `train_func(config)` for `train_func` runs it on the driver and gives the trainer its
result, usually `None`.

Tune calls a trainable function, or a `Trainable`'s `setup`, with the config alone. One that needs
more, or a function that takes nothing, fails with `Unknown argument found in the Trainable
function` or a `TypeError`.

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

Parameters that a default, `functools.partial`, `tune.with_parameters` or `self` fills do not count,
nor do a trainable's `checkpoint_dir` and `reporter` before Ray 2.10. The rule is silent on a
function with a decorator that may fill them.
"""

from raylint.analysis.trace.runs import Job, Side
from raylint.analysis.trace.signatures import function_behind, required_parameters
from raylint.rules.base import Rule
from raylint.rules.crossing.called_too_soon import call_in_place_of_function
from raylint.rules.crossing.trainables import ONCE_FILLED_BY_TUNE, BadSignature, bad_signature
from raylint.source.parsing import Site


class BadTrainFunction(Rule):
    code = "RAY104"
    sides = Side.DRIVER | Side.TRAINABLE

    def check_launch(self, job: Job) -> None:
        if job.site is None or job.has_its_own_loop:
            return
        if job.is_tuning and (signature := bad_signature(job)):
            self._report_trainable(job, job.site, signature)
        required = [] if job.is_tuning else required_parameters(job.function) or []
        function = function_behind(job.function)
        if len(required) > 1 and function is not None:
            others = ", ".join(f"`{name}`" for name in required[1:])
            self.report(
                job.site,
                f"{function.name}() requires {len(required)} arguments but Ray passes only the "
                f"config, so fit() fails; put {others} in train_loop_config, or use partial()",
                causes=[(function.site, "it is defined here")],
            )
        receiver = "Tune" if job.is_tuning else "the trainer"
        call = call_in_place_of_function(self.run, job)
        if call is not None and (function := function_behind(call.callee)) is not None:
            self.report(
                job.site,
                f"{function.name}() is called on the driver and {receiver} gets its result, "
                f"which it cannot call; pass `{function.name}` itself, with its settings in "
                f"{job.config_name}",
                causes=[(call.site, "it is called here")],
                root_cause=call,
            )

    def _report_trainable(self, job: Job, site: Site, signature: BadSignature) -> None:
        function, unfilled = signature
        others = ", ".join(f"`{name}`" for name in unfilled)
        is_outdated = bool(unfilled) and ONCE_FILLED_BY_TUNE.issuperset(unfilled)
        if is_outdated:
            fault = f"requires {others}, which Tune no longer passes"
            remedy = "drop it, and use Tune's get_checkpoint() and report() in its place"
        elif unfilled:
            fault = f"requires {others} but Tune passes only the config"
            remedy = f"give {others} with tune.with_parameters()"
        else:
            fault, remedy = (
                "takes no argument but Tune passes it the config",
                "add a `config` parameter",
            )
        self.report(
            site,
            f"{function.name}() {fault}, so no trial runs; {remedy}",
            causes=[(function.site, "it is defined here")],
            only_on=job.target if is_outdated else None,
        )
