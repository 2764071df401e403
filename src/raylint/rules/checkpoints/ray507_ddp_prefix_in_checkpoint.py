"""Weights saved from the DDP wrapper are loaded into a model that is not wrapped.

With several workers `prepare_model` wraps the model, and every key of the wrapper's `state_dict()`
starts with `module.`. Loading those into the bare model raises `Unexpected key(s) in state_dict`.
With `strict=False` it loads nothing, and says nothing. One worker is not wrapped, so the mistake
shows only when the job is scaled up.

## Bad

```python
import tempfile

import torch
from ray.train import Checkpoint, ScalingConfig, get_context, report
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(8, 2))
    with tempfile.TemporaryDirectory() as folder:
        torch.save(model.state_dict(), f"{folder}/model.pt")
        is_first = get_context().get_world_rank() == 0
        report({}, checkpoint=Checkpoint.from_directory(folder) if is_first else None)


result = TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
with result.checkpoint.as_directory() as folder:
    torch.nn.Linear(8, 2).load_state_dict(torch.load(f"{folder}/model.pt"))
```

## Good

```python
import tempfile

import torch
from ray.train import Checkpoint, ScalingConfig, get_context, report
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(8, 2))
    with tempfile.TemporaryDirectory() as folder:
        torch.save(model.module.state_dict(), f"{folder}/model.pt")
        is_first = get_context().get_world_rank() == 0
        report({}, checkpoint=Checkpoint.from_directory(folder) if is_first else None)


result = TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
with result.checkpoint.as_directory() as folder:
    torch.nn.Linear(8, 2).load_state_dict(torch.load(f"{folder}/model.pt"))
```

## Limits

The load must be seen to read the saved file: by the same path, or by the same name in a checkpoint
from `get_checkpoint()` or from the job's result. A separate script that loads it is not followed.
The rule is silent once any code looks into the state dict, since that may strip the prefix.
"""

from raylint.analysis.trace.values import fixed
from raylint.rules.base import Rule
from raylint.rules.checkpoints.weights import bare_loads, prefixed_saves, reads_what_is_saved


class DdpPrefixInCheckpoint(Rule):
    code = "RAY507"

    def applies(self) -> bool:
        return self.job.has_several_workers

    def check_job(self) -> None:
        saves = prefixed_saves(self.run, self.job)
        runs = self.program.all_runs() if saves else ()
        for loaded in (each for run in runs for each in bare_loads(run)):
            matches = (s for s in saves if reads_what_is_saved(loaded, s, self.run, self.job))
            saved = next(matches, None)
            if saved is None or saved.state_dict is None:
                continue
            is_lax = fixed(loaded.call.args.get("strict", 1)) is False
            outcome = "nothing is loaded" if is_lax else 'this fails with "Unexpected key(s)"'
            self.report(
                loaded.call.site,
                'these weights were saved from the DDP wrapper, with "module." before every key, '
                f"so {outcome}; save the state_dict() of the model inside the wrapper, and strip "
                "the prefix when you load a file that is already saved",
                causes=[(saved.state_dict.site, "this is the wrapper's state dict")],
            )
