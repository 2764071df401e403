"""The driver uses a result's checkpoint, and the job reports none.

A result has only the checkpoints that were passed to `report()`. Files that the workers save by
themselves, also through Lightning's `ModelCheckpoint` or the Transformers `Trainer`, are unknown to
Ray. So `result.checkpoint` is `None`, `best_checkpoints` is empty and `get_best_checkpoint()`
raises, and the driver fails after all the training is done. Ray's callback for Transformers reports
only when the `Trainer` saves, which with `save_strategy="no"` is never.

## Bad

```python
import torch
from ray.train import report
from ray.train.torch import TorchTrainer


def train_func():
    torch.save(torch.nn.Linear(4, 1).state_dict(), "/mnt/shared/model.pt")
    report({"loss": 0.25})


result = TorchTrainer(train_func).fit()
result.checkpoint.to_directory("/mnt/shared/release")
```

## Good

```python
import tempfile

import torch
from ray.train import Checkpoint, report
from ray.train.torch import TorchTrainer


def train_func():
    with tempfile.TemporaryDirectory() as folder:
        torch.save(torch.nn.Linear(4, 1).state_dict(), f"{folder}/model.pt")
        report({"loss": 0.25}, checkpoint=Checkpoint.from_directory(folder))


result = TorchTrainer(train_func).fit()
result.checkpoint.to_directory("/mnt/shared/release")
```

## Limits

Silent if the driver tests the checkpoint or only prints it, on `Trainable` classes, and if code
that raylint cannot see into may report. A report that has a checkpoint on some paths counts.
"""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from raylint.analysis.queries.cases import evaluations
from raylint.analysis.queries.configs import reporter_of
from raylint.analysis.queries.guards import is_tested
from raylint.analysis.queries.reports import reports_of
from raylint.analysis.trace.defaults import is_commanded
from raylint.analysis.trace.runs import Job, Run, Side, once_per_run
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import Unknown, Value, is_none, options_of
from raylint.knowledge.checkpoints import CHECKPOINT_MEMBERS
from raylint.knowledge.known import KNOWN
from raylint.rules.base import Cause, Rule
from raylint.rules.checkpoints.origins import member_name, result_member
from raylint.rules.checkpoints.saving import never_reports_a_checkpoint, switch_against
from raylint.rules.checkpoints.uses import is_handed_on
from raylint.source.parsing import Site
from raylint.source.tree import dotted_name

_OUTCOMES = {"best_checkpoints": "is empty", "get_best_checkpoint": "finds none"}
_ERRORS = ("AttributeError", "TypeError", "IndexError", "RuntimeError")


class _Mention(NamedTuple):
    site: Site
    value: Value
    member: str


class NoCheckpointToUse(Rule):
    code = "RAY509"
    sides = Side.DRIVER | Side.TRAINABLE

    def check_launch(self, job: Job) -> None:
        reporter = reporter_of(self.run, job)
        if reporter.run is None or not is_none(reporter.argument("resume_from_checkpoint")):
            return
        mentions = list(self._mentions(job)) if never_reports_a_checkpoint(reporter) else []
        if any(is_tested(each.site) or _has_fallback(each.site) for each in mentions):
            return
        use = next(filter(self._is_relied_on, mentions), None)
        if use is not None:
            remedy, causes, strategy = _advice(reporter.run)
            self.report(
                use.value.site or use.site,
                f"no report carries a checkpoint{'' if _is_fixed(strategy) else ' by default'}, so "
                f"`{use.member}` {_OUTCOMES.get(use.member, 'is None')}; {remedy}",
                causes=causes,
                root_cause=reporter,
                rests_on=[strategy],
            )

    def _mentions(self, job: Job) -> Iterator[_Mention]:
        for site, value in _named_like_checkpoints(self.run):
            member = result_member(self.program, value)
            if member is not None and member.job is job:
                yield _Mention(site, value, member.name)

    def _is_relied_on(self, mention: _Mention) -> bool:
        if _is_within_try(mention.site):
            return False
        parts = (each for _, _, value in evaluations(self.run) for each in options_of(value))
        is_opened = any(
            each.inputs[:1] == (mention.value,)
            for each in parts
            if type(each) is Unknown and each.how in (How.ATTRIBUTE, How.SUBSCRIPT, How.ITEM)
        )
        is_asked = mention.member == "get_best_checkpoint"
        return is_opened or is_asked or is_handed_on(self.run, mention.value)


@once_per_run
def _named_like_checkpoints(driver: Run) -> list[tuple[Site, Value]]:
    """Also those in a later job that is handed the checkpoint."""
    return [
        (Site(frame.scope.file, node), option)
        for run in (driver, *(each.run for each in driver.jobs if each.run is not None))
        for frame, node, value in evaluations(run)
        for option in options_of(value)
        if member_name(option) in CHECKPOINT_MEMBERS
    ]


def _has_fallback(site: Site) -> bool:
    """As in `getattr(result.checkpoint, "path", None)`."""
    argument = site.file.parent(site.node)
    call = site.file.parent(argument) if isinstance(argument, cst.Arg) else None
    return isinstance(call, cst.Call) and dotted_name(call.func) == "getattr" and len(call.args) > 2


def _is_within_try(site: Site) -> bool:
    """A handler that names what would be raised, around the expression, allows for it."""
    handlers = (h for node in site.file.ancestors(site.node) for h in getattr(node, "handlers", ()))
    written = (site.file.source_of(each.type) for each in handlers if each.type is not None)
    return any(error in text for text in written for error in _ERRORS)


def _is_fixed(strategy: Value | None) -> bool:
    return type(strategy) is not Unknown or is_commanded(strategy)


def _advice(worker: Run) -> tuple[str, list[Cause], Value | None]:
    reports = reports_of(worker)
    for arguments, strategy in filter(None, (switch_against(worker, each) for each in reports)):
        remedy = 'Ray reports only what the Trainer saves, so set save_strategy="epoch"'
        return remedy, [(arguments.site, "this turns saving off")], strategy
    for loop in worker.calls(*KNOWN.resuming_parameters) if not reports else ():
        is_trial = worker.side is Side.TRAINABLE
        callback = "TuneReportCheckpointCallback" if is_trial else "RayTrainReportCallback"
        remedy = f"add Ray's {callback}() to the callbacks, or report a checkpoint yourself"
        return remedy, [(loop.site, "this reports nothing to Ray")], None
    if worker.jobs:
        remedy = 'the trainer keeps its own, so open Checkpoint(metrics["checkpoint_path"]) instead'
        return remedy, [(worker.jobs[0].site, "its checkpoints do not reach Tune")], None
    remedy = "save into a folder and pass report() checkpoint=Checkpoint.from_directory(folder)"
    return remedy, [(each.site, "this has no checkpoint") for each in reports[-1:]], None
