"""Every rank uploads the same weights.

Data-parallel replicas are equal, and Ray merges the folders that the ranks report into one
checkpoint. When each rank saves the weights under one name, the file is uploaded once for each
worker and all but one copy is overwritten. The run is correct, but every report takes longer and
moves that many times the data. The rule is off by default.

## Bad

```python
import tempfile

import torch
from ray.train import Checkpoint, ScalingConfig, report
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(4, 1))
    with tempfile.TemporaryDirectory() as folder:
        torch.save(model.module.state_dict(), f"{folder}/model.pt")
        report({}, checkpoint=Checkpoint.from_directory(folder))


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=8)).fit()
```

## Good

```python
import tempfile

import torch
from ray.train import Checkpoint, ScalingConfig, get_context, report
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(4, 1))
    with tempfile.TemporaryDirectory() as folder:
        checkpoint = None
        if get_context().get_world_rank() == 0:
            torch.save(model.module.state_dict(), f"{folder}/model.pt")
            checkpoint = Checkpoint.from_directory(folder)
        report({}, checkpoint=checkpoint)


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=8)).fit()
```

## Limits

Silent on sharded models, on a file with the rank in its name, on files that hold no weights, and on
writers that choose a rank by themselves, such as Lightning's `save_checkpoint`. Ranks that all
write into one fixed folder are [RAY501](RAY501.md).
"""

from raylint.analysis.queries.reports import reported_folders, uploads_as
from raylint.analysis.trace.steps import Report
from raylint.rules.base import Rule
from raylint.rules.checkpoints.duplicates import has_only_replicas, weights_from_every_rank
from raylint.rules.checkpoints.folders import writes_by_every_rank


class SameCheckpointFromEveryRank(Rule):
    code = "RAY513"

    def applies(self) -> bool:
        return self.job.has_several_workers and has_only_replicas(self.run)

    def on_report(self, report: Report) -> None:
        if not report.is_delivered or uploads_as(report, "NO_UPLOAD"):
            return
        for _, folder, path in reported_folders(self.run, report):
            found = next(weights_from_every_rank(self.run, folder, path), None)
            if found is None or any(writes_by_every_rank(self.run, folder, path)):
                continue
            write, name = found
            count = self.job.worker_count
            self.report(
                report.site,
                f"{f'all {count}' if count else 'all'} workers upload the same "
                f"""{f'"{name}"' if name else "weights"}, and only one copy is kept; save it on """
                "rank 0 alone, and let the other ranks report with checkpoint=None",
                causes=[(write.site, "every rank writes this")],
            )
