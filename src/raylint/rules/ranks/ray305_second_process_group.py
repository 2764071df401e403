"""A worker starts torch's default process group, which Ray has already started.

A `TorchTrainer` calls `init_process_group` in every worker before the train function runs, also
when there is only one. A second call raises `trying to initialize the default process group twice`.
It is common in code that was written for `torchrun`.

## Bad

```python
import torch.distributed as dist
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer


def train_func():
    dist.init_process_group("gloo")
    dist.barrier()


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
```

## Good

```python
import torch.distributed as dist
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer


def train_func():
    if not dist.is_initialized():
        dist.init_process_group("gloo")
    dist.barrier()


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
```

## Fix

Safe: the call is put under `if not is_initialized():`, so the code still works under `torchrun`.
Under Ray the backend and the timeout are then those of the trainer's `TorchConfig`. The fix is
unsafe if an argument makes a call that may have an effect, which is then lost. There is none
if an argument assigns with `:=`, or if the call asks for a world of another size.

## Limits

It is silent after `destroy_process_group()`, where the error is handled, in Tune trials, and where
a setting that is not known decides whether the call is made.
"""

from dataclasses import replace
from functools import partial

import libcst as cst

from raylint.analysis.queries.guards import is_unavoidable
from raylint.analysis.queries.order import calls_before
from raylint.analysis.queries.unseen import may_hide
from raylint.analysis.trace.logic import TRUE
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import fixed, made_by
from raylint.findings import Fix
from raylint.fixing.editor import Editor
from raylint.fixing.imports import name_for
from raylint.fixing.plan import CannotFix
from raylint.knowledge.libraries.torch import (
    DESTROY_PROCESS_GROUP,
    INIT_PROCESS_GROUP,
    IS_INITIALIZED,
)
from raylint.rules.base import Rule


class SecondProcessGroup(Rule):
    code = "RAY305"

    def applies(self) -> bool:
        return self.job.is_torchs and not may_hide(self.run, "destroy_process_group")

    def visit_Call(self, node: cst.Call) -> None:
        for call in self.calls(INIT_PROCESS_GROUP):
            is_handled = call.context.handles("ValueError", "RuntimeError")
            if is_handled or any(map(_ends_the_group, calls_before(self.run, call))):
                continue
            # A setting may choose between two calls, each with its own backend.
            paths = (each.path for each in self.run.calls(INIT_PROCESS_GROUP))
            rivals = (path for path in paths if not self.run.logic.possible(path, call.path))
            either = replace(call, path=self.run.logic.any_of((call.path, *rivals)))
            if is_unavoidable(self.run, either, given=self.job.several or TRUE):
                self.report(
                    call.site,
                    "Ray has already started the default process group, so this raises an error "
                    "in every worker; call it only `if not torch.distributed.is_initialized()`",
                    causes=[(self.job.site, "this trainer starts the group")],
                    fix=partial(self._guard, call),
                )

    def _guard(self, call: Call, editor: Editor) -> Fix:
        node, size = call.site.node, fixed(call.args.get("world_size", 3), -1)
        statement = editor.file.parent(node)
        if not isinstance(statement, cst.Expr) or not isinstance(node, cst.Call):
            raise CannotFix("the call is not a statement of its own")
        if size not in (-1, self.job.worker_count or size):
            raise CannotFix("it asks for a world of another size")
        editor.put_under(statement, f"if not {name_for(editor, IS_INITIALIZED, node)}():")
        editor.means_to_drop(node)
        return editor.safe("skip it if the group exists")


def _ends_the_group(call: Call) -> bool:
    is_of_a_subgroup = made_by(call.args.get("group", 0), "torch.distributed.new_group")
    return call.name == DESTROY_PROCESS_GROUP and not is_of_a_subgroup
