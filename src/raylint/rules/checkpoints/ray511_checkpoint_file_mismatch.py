"""A file is read from a checkpoint, and no report puts it there.

A checkpoint is a copy of the folder that was reported, so the name that is read must be the name
that was written. Otherwise the driver fails with `FileNotFoundError` when the training is done, or
a worker does on the day that it first has to resume. Ray's callbacks choose names of their own:

| Callback | Writes |
|---|---|
| Train's, for Lightning | `checkpoint.ckpt` |
| Tune's, for Lightning | `checkpoint` |
| For Transformers | the folder `checkpoint` |
| For XGBoost, LightGBM | `model.ubj`, `model.txt` |

## Bad

```python
import tempfile

import torch
from ray.train import Checkpoint, report
from ray.train.torch import TorchTrainer


def train_func():
    with tempfile.TemporaryDirectory() as folder:
        torch.save(torch.nn.Linear(4, 1).state_dict(), f"{folder}/model.pt")
        report({}, checkpoint=Checkpoint.from_directory(folder))


with TorchTrainer(train_func).fit().checkpoint.as_directory() as saved:
    weights = torch.load(f"{saved}/model.pth")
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
        report({}, checkpoint=Checkpoint.from_directory(folder))


with TorchTrainer(train_func).fit().checkpoint.as_directory() as saved:
    weights = torch.load(f"{saved}/model.pt")
```

## Limits

The checkpoint must come from a job's result in the same script, or from `get_checkpoint()`. Silent
if a library is given the whole folder to write into, on a folder that the job does not make itself,
and where the reader tests for the file or handles its absence.

From Ray 2.7, a `Trainable` class's checkpoint is what its `save_checkpoint` writes, and its
`load_checkpoint` is a reader. One that returns a dict is not checked.
"""

from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Call
from raylint.rules.base import Rule
from raylint.rules.checkpoints.contents import Content, checkpoint_contents
from raylint.rules.checkpoints.opening import Opened, files_opened
from raylint.rules.wording import listed

_MOST_NAMES_SHOWN = 4


class CheckpointFileMismatch(Rule):
    code = "RAY511"
    sides = Side.ANY

    def on_call(self, call: Call) -> None:
        for opened in files_opened(self.program, self.run, call):
            contents = checkpoint_contents(opened.writer)
            if contents is not None and not _may_hold(contents, opened):
                self.report(
                    call.site,
                    _message(opened, contents),
                    causes=[(each.site, f'this writes "{each.name}"') for each in contents[:1]],
                )


def _may_hold(contents: list[Content], opened: Opened) -> bool:
    if opened.name:
        return any(each.may_be(opened.name) for each in contents)
    # Which files a pretrained model needs is not known, but they are not all in a folder below.
    return not contents or any(each.name != "checkpoint" for each in contents)


def _message(opened: Opened, contents: list[Content]) -> str:
    names = [f'"{name}"' for name in dict.fromkeys(each.name for each in contents)]
    if not opened.name:
        return (
            f"the model's files are in the checkpoint's folder {names[0]}, so from_pretrained() "
            f"finds none here; join {names[0]} to the path"
        )
    if not names:
        return (
            f'nothing is written into the checkpoint, so reading "{opened.name}" from it fails; '
            "save that file into the folder that is reported"
        )
    if len(names) > _MOST_NAMES_SHOWN:
        names[_MOST_NAMES_SHOWN - 1 :] = ["others"]
    return (
        f'the checkpoint holds {listed(names)} but no "{opened.name}", so this fails; '
        "read and write the file under one name"
    )
