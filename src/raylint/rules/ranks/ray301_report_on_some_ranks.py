"""`report` is reached by some ranks only, or more often by some.

`ray.train.report` waits until every worker has called it. Under Train V2 the ranks that did call it
wait for ever, with no timeout from Ray 2.52; under V1 the run fails with `Some workers returned
results while others didn't`. Only the checkpoint belongs under a rank test. The report does not.

## Bad

```python
import ray.train
from ray.train.torch import TorchTrainer


def train_func():
    for epoch in range(3):
        if ray.train.get_context().get_world_rank() == 0:
            ray.train.report({"epoch": epoch})


TorchTrainer(train_func, scaling_config=ray.train.ScalingConfig(num_workers=2)).fit()
```

## Good

```python
import ray.train
from ray.train.torch import TorchTrainer


def train_func():
    for epoch in range(3):
        if ray.train.get_context().get_world_rank() == 0:
            print("finished epoch", epoch)
        ray.train.report({"epoch": epoch})


TorchTrainer(train_func, scaling_config=ray.train.ScalingConfig(num_workers=2)).fit()
```

## Fix

Safe: the other ranks report too, under the rest of the condition, with no checkpoint and with the
same metrics (`{}` if they may lack them; Ray keeps only rank 0's). There is none unless rank 0 is
among those that report, all ranks agree on the rest of the condition, and the arm makes one report
and no other sync call.

## Limits

A condition counts only if it can be traced to a rank; a variable named `rank` is no evidence. A
function that reports, and that no job is known to reach, is taken to run on several workers.

What the other ranks receive, by a collective, a message or a file, is taken to be what rank 0 has.
Ranks that take turns, as under `step % world_size == rank`, are not compared.
"""

from functools import partial

import libcst as cst

from raylint.analysis.trace.logic import RANK
from raylint.analysis.trace.steps import REPORT
from raylint.rules.base import Rule
from raylint.rules.ranks.divergence import divergences
from raylint.rules.ranks.fix_report_everywhere import report_on_other_ranks
from raylint.rules.ranks.wording import divergence_causes, the_sync_point, who_reaches


class ReportOnSomeRanks(Rule):
    code = "RAY301"
    covers_unknown_jobs = True

    def check_job(self) -> None:
        outcome = "training hangs" if self.target.v2 else "the run fails"
        for each in divergences(self.run):
            if each.cause == RANK and each.sync.kind == REPORT:
                self.report(
                    each.governed.site,
                    f"{who_reaches(self.run, each)} {the_sync_point(each)}, so {outcome}; "
                    f"call it on every rank{_without_checkpoint(each.sync.site.node)}",
                    causes=divergence_causes(each, "this depends on the rank"),
                    fix=partial(
                        report_on_other_ranks, program=self.program, run=self.run, divergence=each
                    ),
                )


def _without_checkpoint(report: cst.CSTNode) -> str:
    others = report.args[1:] if isinstance(report, cst.Call) else ()
    has_one = any(each.keyword is None or each.keyword.value == "checkpoint" for each in others)
    return ", with checkpoint=None on those that save nothing" if has_one else ""
