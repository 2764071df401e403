"""Every worker starts an experiment-tracking run of its own.

The train function runs on every rank, so one training shows up in Weights & Biases or MLflow as
several runs, each with part of the picture. Ray's `setup_wandb` is meant to start a run on rank 0
alone, but it asks Train V1 for the rank, so under V2 it starts one on every rank too. Some teams
want a run for each rank, so the rule is off by default.

## Bad

```python
import ray.train
import wandb
from ray.train.torch import TorchTrainer


def train_func():
    wandb.init(project="demo")
    wandb.log({"loss": 0.5})


TorchTrainer(train_func, scaling_config=ray.train.ScalingConfig(num_workers=4)).fit()
```

## Good

```python
import ray.train
import wandb
from ray.train.torch import TorchTrainer


def train_func():
    is_first = ray.train.get_context().get_world_rank() == 0
    wandb.init(project="demo", mode=None if is_first else "disabled")
    wandb.log({"loss": 0.5})


TorchTrainer(train_func, scaling_config=ray.train.ScalingConfig(num_workers=4)).fit()
```

## Limits

The rule is silent behind a test of the rank, and on runs that are grouped, nested, named by rank,
disabled or joined by their id, whether by an argument or by a variable such as `WANDB_MODE`. A Tune
trial is a run of its own.
"""

import re

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.guards import values_tested_around
from raylint.analysis.queries.ranks import lanes_reaching, with_several_workers
from raylint.analysis.trace.logic import BLURRED, RANK_TRACE, Formula
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.steps import Arguments, Call
from raylint.analysis.trace.values import (
    YES,
    Api,
    Const,
    Value,
    default_of,
    fixed,
    is_none,
    options_of,
)
from raylint.knowledge.known import WELL_KNOWN
from raylint.knowledge.libraries.trackers import (
    JOINING_SETTINGS,
    SETUP_MLFLOW,
    SETUP_WANDB,
    STARTERS,
    Starter,
)
from raylint.rules.base import Rule
from raylint.rules.training.wording import each_worker, written_callee


class TrackerOnEveryRank(Rule):
    code = "RAY413"

    def applies(self) -> bool:
        return self.job.has_several_workers

    def on_call(self, call: Call) -> None:
        starter = STARTERS.get(call.name)
        if starter is None or (call.name == SETUP_WANDB and not self.target.v2):
            return
        if not self._several_start(call, starter) or _is_left_to_others(call):
            return
        if any(re.search(starter.variables, file.text) for file in self.program.files):
            return
        is_rays = call.name == SETUP_WANDB
        reason = f"{written_callee(call)} does not know the rank under Train V2, so " * is_rays
        self.report(
            call.site,
            f"{reason}{each_worker(self.job)} starts its own {starter.tracker} run; "
            "start it, and log to it, only where get_context().get_world_rank() is 0",
            only_on=self.target if is_rays else None,
        )

    def _several_start(self, call: Call, starter: Starter) -> bool:
        logic, path = self.run.logic, with_several_workers(self.run, call)
        for name, position in starter.joining.items():
            path = self._where(path, call.args.get(name, position), None, False)
        path = self._where(path, call.args.get("mode"), None, "online", "offline")
        if call.name == SETUP_MLFLOW:
            path = self._where(path, call.args.get("rank_zero_only") or YES, False)
        for settings in options_of(call.args.get("settings")):
            given = settings.made_by.args if settings.made_by else Arguments(more_keywords=settings)
            for name in () if is_none(settings) else JOINING_SETTINGS:
                path = self._where(path, given.get(name), None, "online", "offline")
        lanes = lanes_reaching(self.run, path)
        return 0 in lanes and len(lanes) > 1 and not logic.variance(path) & BLURRED

    def _where(self, path: Formula, given: Value | None, *plain: object) -> Formula:
        """The part of the path on which an argument is absent, or is one of the plain values."""
        if given is None:
            return path
        cases = ((gate, default_of(each)) for gate, each in cases_of(self.run, given, path))
        return self.run.logic.any_of(
            gate for gate, each in cases if type(each) is Const and fixed(each) in plain
        )


def _is_left_to_others(call: Call) -> bool:
    """Whether the runs are told apart on purpose, or an unknown library's test picks the rank."""
    names = (call.args.keywords.get(each) for each in ("name", "run_name"))
    if any(part.variance & RANK_TRACE for name in names if name for part in history(name)):
        return True
    tested = (value for step in call.stack() for value in values_tested_around(step))
    makers = (each.made_by for value in tested for each in history(value))
    return any(
        each is not None
        and type(each.callee) is Api
        and each.name.partition(".")[0] not in WELL_KNOWN
        for each in makers
    )
