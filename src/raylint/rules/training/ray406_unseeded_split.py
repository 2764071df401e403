"""Each worker splits the data in its own random way.

Every worker is a new process with its own random state, and a seed that the driver sets does not
reach it. So each one's `random_split` or `train_test_split` holds out different rows. The model is
shared, so it is trained on rows that it is then validated on, and the score is too good.

## Bad

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer
from torch.utils.data import TensorDataset, random_split


def train_func():
    rows = TensorDataset(*torch.load("/data/rows.pt"))
    train_rows, validation_rows = random_split(rows, [0.8, 0.2])


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=4)).fit()
```

## Good

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer
from torch.utils.data import TensorDataset, random_split


def train_func():
    rows = TensorDataset(*torch.load("/data/rows.pt"))
    generator = torch.Generator().manual_seed(0)
    train_rows, validation_rows = random_split(rows, [0.8, 0.2], generator=generator)


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=4)).fit()
```

## Limits

The rule is silent if the split is given a seed, or if the worker first seeds the library that it
draws from (torch for `random_split`, numpy for `train_test_split`), unless that seed depends on the
rank. It is also silent on a split of rows that are the worker's own. It does not check that the
ranks draw equally often between the seed and the split.
"""

from raylint.analysis.queries.ranks import several_ranks_reach
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import is_none
from raylint.rules.base import Rule
from raylint.rules.training import splits
from raylint.rules.training.wording import each_worker

_SEEDS = {"generator": "torch.Generator().manual_seed(0)"}


class UnseededSplit(Rule):
    code = "RAY406"

    def applies(self) -> bool:
        return self.job.has_several_workers

    def on_call(self, call: Call) -> None:
        run, split = self.run, splits.split_at(call)
        if split is None or not several_ranks_reach(run, call):
            return
        if not splits.differs_between_ranks(run, split) or splits.is_own_data(run, split.rows):
            return
        if splits.is_agreed_afterwards(run, split) or splits.only_samples(run, split):
            return
        seeding = splits.deciding_seed(run, split) if is_none(split.seed) else None
        has_seed = seeding is not None or not is_none(split.seed)
        self.report(
            call.site,
            f"{'its seed differs between ranks' if has_seed else 'this split has no seed'}, so "
            f"{each_worker(self.job)} holds out different rows and the others train on them; "
            f"pass {split.seed_keyword}={_SEEDS.get(split.seed_keyword, 0)}",
            causes=[(seeding.site if seeding else None, "this gives each rank its own seed")],
        )
