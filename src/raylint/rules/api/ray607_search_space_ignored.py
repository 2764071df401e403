"""A Tune trainable never reads its config, so every trial is the same.

Tune samples a config for each trial and passes it as the trainable's first argument. If the
function uses constants or a global instead, the search runs to its end, pays for every trial, and
names as best a config that had no effect.

## Bad

```python
from ray import tune

LR = 0.1


def objective(config):
    tune.report({"loss": (LR - 0.3) ** 2})


tune.Tuner(objective, param_space={"lr": tune.uniform(0, 1)}).fit()
```

## Good

```python
from ray import tune


def objective(config):
    tune.report({"loss": (config["lr"] - 0.3) ** 2})


tune.Tuner(objective, param_space={"lr": tune.uniform(0, 1)}).fit()
```

## Limits

Any use of the parameter silences the rule, so it does not notice one key that is sampled and never
read. It does not look at `Trainable` classes, or at a space that a search algorithm supplies. A
trial that gives the space itself to a trainer is reported as RAY609.
"""

from raylint.analysis.trace.runs import Side
from raylint.rules.api.search_space import config_parameter, is_read, sampled_entries
from raylint.rules.api.shared import is_checked
from raylint.rules.base import Rule
from raylint.rules.wording import listed
from raylint.source.parsing import Site

_MOST_KEYS_NAMED = 3


class SearchSpaceIgnored(Rule):
    code = "RAY607"
    sides = Side.TRAINABLE

    def applies(self) -> bool:
        return is_checked(self.target)

    def check_job(self) -> None:
        found, sampled = config_parameter(self.job.function), sampled_entries(self.job.config)
        if found is None or not sampled or is_read(*found):
            return
        function, parameter = found
        keys = [f"`{key}`" for key in sampled]
        if len(keys) > _MOST_KEYS_NAMED:
            keys[_MOST_KEYS_NAMED - 1 :] = ["the rest"]
        name = parameter.name.value
        self.report(
            Site(function.scope.file, function.node),
            f"{function.name}() never reads `{name}`, so every trial is the same whatever is "
            f"sampled for {listed(keys)}; take those values from `{name}`",
            causes=[(next(iter(sampled.values())).site, "this is sampled")],
            root_cause=self.run,
        )
