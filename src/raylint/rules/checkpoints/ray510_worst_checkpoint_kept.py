"""The loss is maximised, so the worst checkpoints or trials are taken for the best.

`checkpoint_score_order` is `"max"` unless it is given. With a loss as the score, `num_to_keep` then
keeps the checkpoints with the highest loss and deletes the good ones. With `mode="max"`, Tune, its
schedulers and `get_best_result` favour the trials with the highest loss. Nothing warns of it.

## Bad

```python
import tempfile

import torch
from ray.train import Checkpoint, CheckpointConfig, RunConfig, report
from ray.train.torch import TorchTrainer


def train_func():
    loss = torch.nn.functional.mse_loss(torch.rand(8), torch.rand(8))
    with tempfile.TemporaryDirectory() as folder:
        report({"mse": loss.item()}, checkpoint=Checkpoint.from_directory(folder))


keep = CheckpointConfig(num_to_keep=1, checkpoint_score_attribute="mse")
TorchTrainer(train_func, run_config=RunConfig(checkpoint_config=keep)).fit()
```

## Good

```python
import tempfile

import torch
from ray.train import Checkpoint, CheckpointConfig, RunConfig, report
from ray.train.torch import TorchTrainer


def train_func():
    loss = torch.nn.functional.mse_loss(torch.rand(8), torch.rand(8))
    with tempfile.TemporaryDirectory() as folder:
        report({"mse": loss.item()}, checkpoint=Checkpoint.from_directory(folder))


keep = CheckpointConfig(1, checkpoint_score_attribute="mse", checkpoint_score_order="min")
TorchTrainer(train_func, run_config=RunConfig(checkpoint_config=keep)).fit()
```

## Fix

Unsafe, since it changes which checkpoints are deleted: passes `"min"`. There is none where the
order comes from an option or a config file, or is right for another metric that it may go with.

## Limits

The metric's name is no evidence. Its value must come from a loss function, or be what `backward()`
is called on, and may be summed, averaged and converted on its way. Silent on a negated loss, and on
an order without `num_to_keep`, unless the driver indexes `best_checkpoints`. A driver that picks
the lowest loss may pick the highest too.
"""

from functools import partial

import libcst as cst

from raylint.analysis.queries.configs import reporter_of
from raylint.analysis.trace.runs import Job, Run, Side
from raylint.analysis.trace.values import Choice, Const, Unknown, is_none
from raylint.findings import Fix
from raylint.fixing.editor import Editor
from raylint.fixing.plan import CannotFix
from raylint.knowledge.checkpoints import SCORE_ORDER
from raylint.rules.base import Rule
from raylint.rules.checkpoints.directions import (
    Direction,
    choices_of,
    maximised_metrics,
    ranks_taken,
)
from raylint.rules.checkpoints.losses import reported_loss
from raylint.source.parsing import Site


class WorstCheckpointKept(Rule):
    code = "RAY510"
    sides = Side.DRIVER | Side.TRAINABLE

    def check_launch(self, job: Job) -> None:
        worker = reporter_of(self.run, job).run
        for each in maximised_metrics(self.program, self.run, job) if worker else ():
            if worker is None or (loss := _where_reported(worker, each.key)) is None:
                self.leave_alone(each.config.call.site)
                continue
            is_default = Unknown in (type(each.order), type(each.metric)) or is_none(each.order)
            takes_first = 0 in ranks_taken(self.program, self.run, job)
            choices = list(choices_of(self.program, self.run, job))
            self.report(
                each.config.call.site,
                f'"{each.key}" is the loss and {each.keyword} is "max"'
                f"{' by default' if is_default else ''}, so {each.outcome}; "
                f'set {each.keyword}="min"',
                causes=[(loss, "this is the loss")],
                fix=partial(_minimise, direction=each, takes_first=takes_first, choices=choices),
                rests_on=[each.order, each.metric],
            )


def _where_reported(run: Run, key: str) -> Site | None:
    """A trial may pass on what the workers of its trainer report."""
    inner = run.jobs[0].run if len(run.jobs) == 1 and not run.calls("ray.tune.report") else None
    return reported_loss(inner or run, key)


def _minimise(
    editor: Editor, direction: Direction, takes_first: bool, choices: list[Direction]
) -> Fix:
    config, keyword = direction.config, direction.keyword
    call, argument = config.call, config.call.argument_node(keyword, direction.position)
    if type(direction.order) is not Const or type(direction.metric) is not Const:
        raise CannotFix("the metric or its order can be changed at run time")
    if config.assigned(keyword) is not None:
        raise CannotFix("the order is assigned after the config is built")
    if _has_choices(direction):
        raise CannotFix("the same order may go with another metric")
    heirs = (each for each in choices if is_none(each.order) and not is_none(each.metric))
    if keyword != SCORE_ORDER.name and any(each.key != direction.key for each in heirs):
        raise CannotFix("a result is picked by another metric in the same order")
    if takes_first and keyword == SCORE_ORDER.name:
        raise CannotFix("best_checkpoints[0] would then be the worst that is kept")
    if argument is not None:
        editor.replace(argument.value, editor.quoted("min"))
    elif call.args.get(keyword, direction.position) is None and isinstance(
        call.site.node, cst.Call
    ):
        editor.add_keyword(call.site.node, f"{keyword}={editor.quoted('min')}")
    else:
        raise CannotFix("the order is not written in this call")
    return editor.unsafe("minimise the loss")


def _has_choices(direction: Direction) -> bool:
    given = direction.config.call.args.values
    options = (each.options for each in given if type(each) is Choice)
    return any(each in (direction.metric, direction.order) for one in options for _, each in one)
