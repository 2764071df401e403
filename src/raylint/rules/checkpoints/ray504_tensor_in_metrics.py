"""Reported metrics hold a tensor, or a numpy value that Ray cannot store.

`report` raises `ValueError` if a torch tensor or module is anywhere in the metrics. From Ray 2.56
so does Train V2 when the train function returns one, after all the training is done.

Train V2 also stores the metrics of each checkpoint as JSON. A numpy array there, or a numpy scalar
other than `float64`, fails the run with `Unable to serialize unknown type`. Up to Ray 2.47
that is also the only way in which V2 fails on a tensor.

## Bad

```python
import torch
from ray.train import report
from ray.train.torch import TorchTrainer


def train_func():
    model = torch.nn.Linear(8, 1)
    loss = model(torch.randn(4, 8)).mean()
    report({"loss": loss})


TorchTrainer(train_func).fit()
```

## Good

```python
import torch
from ray.train import report
from ray.train.torch import TorchTrainer


def train_func():
    model = torch.nn.Linear(8, 1)
    loss = model(torch.randn(4, 8)).mean()
    report({"loss": loss.item()})


TorchTrainer(train_func).fit()
```

## Fix

Safe, for scalars: adds `.item()`, or `float()` where the value is sometimes a Python number. There
is no fix if other code may take the tensor out of the dict again, or changes it in place.

## Limits

A value counts only if the code shows what it is, so a batch's own fields and the results of unknown
libraries do not. A model's outputs are taken to be `float32`.
"""

from functools import partial

from raylint.analysis.queries.reports import reported_folders, reports_of
from raylint.analysis.trace.logic import FALSE, LANES, Formula
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Report
from raylint.analysis.trace.values import Unknown
from raylint.knowledge.checkpoints import (
    TENSOR_METRICS_REJECTED_FROM,
    TENSOR_RETURNS_REJECTED_FROM,
    V2_REJECTS_TENSOR_METRICS_FROM,
)
from raylint.rules.base import Cause, Rule
from raylint.rules.checkpoints.fix_plain_metrics import convert_scalars
from raylint.rules.checkpoints.metrics import (
    Refused,
    as_numpy,
    as_torch,
    is_scalar,
    refused_in,
    returned_by_train_function,
)


class TensorInMetrics(Rule):
    code = "RAY504"
    sides = Side.WORKER | Side.TRAINABLE

    def applies(self) -> bool:
        return self.target.since(*TENSOR_METRICS_REJECTED_FROM)

    def check_job(self) -> None:
        reports = [each for each in reports_of(self.run) if each.is_delivered]
        faulty = {each.site for each in self.run.replay(reports) if self._check_report(each)}
        for site in {each.site for each in reports} - faulty:
            self.leave_alone(site)
        if self._is_v2_worker and self.target.since(*TENSOR_RETURNS_REJECTED_FROM):
            self._check_returns()

    def _check_report(self, report: Report) -> bool:
        is_checked = not self._is_v2_worker or self.target.since(*V2_REJECTS_TENSOR_METRICS_FROM)
        stored = self._when_stored(report)
        tensors = refused_in(
            self.run, report.metrics, report.path if is_checked else stored, as_torch
        )
        refused = tensors + refused_in(self.run, report.metrics, stored, as_numpy)
        if refused:
            raises = tensors and is_checked
            outcome = "report() raises ValueError" if raises else "storing the checkpoint fails"
            argument = report.call.argument_node("metrics", 0)
            self.report(
                report.site,
                f"{_subject(refused, 'the metrics')}, so {outcome}; {_remedy(refused[0])}",
                causes=_causes(refused[0]),
                fix=partial(
                    convert_scalars,
                    program=self.program,
                    run=self.run,
                    refused=refused,
                    whole=argument.value if argument else None,
                )
                if refused[0].keys
                else None,
                only_on=None if tensors else self.target,
            )
        return bool(refused)

    @property
    def _is_v2_worker(self) -> bool:
        return self.run.side is Side.WORKER and self.target.v2

    def _when_stored(self, report: Report) -> Formula:
        """V2 stores rank 0's metrics, if any rank reports a checkpoint."""
        if not self._is_v2_worker:
            return FALSE
        logic = self.run.logic
        paths = logic.any_of(each.path for each in reported_folders(self.run, report))
        with_checkpoint = logic.any_of(logic.on_lane(paths, lane) for lane in (0, LANES - 1))
        return logic.both(logic.both(report.path, logic.lanes[0]), with_checkpoint)

    def _check_returns(self) -> None:
        for site, node, value in returned_by_train_function(self.run):
            refused = refused_in(self.run, value, self.run.base, as_torch)
            if not refused:
                self.leave_alone(site)
                continue
            self.report(
                site,
                f"{_subject(refused, 'what the train function returns')}, so the run fails "
                f"with ValueError at its very end; {_remedy(refused[0])}",
                causes=_causes(refused[0]),
                fix=partial(
                    convert_scalars, program=self.program, run=self.run, refused=refused, whole=node
                ),
                only_on=self.target,
            )


def _subject(refused: list[Refused], whole: str) -> str:
    first = refused[0]
    if first.keys and type(first.keys[0]) is str:
        verb = "is" if len(first.keys) == 1 else "holds"
        return f'"{first.keys[0]}" in {whole} {verb} {first.what}'
    return f"there is {first.what} in {whole}"


def _remedy(refused: Refused) -> str:
    if is_scalar(refused.value):
        return "convert it with .item()"
    if refused.what in ("a module", "a state dict"):
        return "save it in a checkpoint instead"
    has_dimensions = type(refused.value) is Unknown and refused.value.is_scalar is False
    if has_dimensions or refused.what == "a numpy array":
        return "convert it with .tolist()"
    return "convert it with .item() or .tolist()"


def _causes(refused: Refused) -> list[Cause]:
    return [(refused.value.site, f"this is {refused.what}")]
