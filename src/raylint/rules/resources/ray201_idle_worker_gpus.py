"""Each worker reserves several GPUs and uses only the first.

`prepare_model` and `prepare_data_loader` put the model and the batches on one GPU. The others that
the worker reserved are paid for and stay idle. On Ray 2.4 to 2.9 `prepare_data_loader` crashes
instead, with `'list' object has no attribute 'type'`. Data-parallel training wants one worker for
each GPU. Ray's strategies for Lightning, and XGBoost, also use one GPU a worker, and so does a Tune
trial that only moves its model to `"cuda"`.

## Bad

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(8, 2))


scaling = ScalingConfig(num_workers=2, use_gpu=True, resources_per_worker={"GPU": 2})
TorchTrainer(train_func, scaling_config=scaling).fit()
```

## Good

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(8, 2))


scaling = ScalingConfig(num_workers=4, use_gpu=True, resources_per_worker={"GPU": 1})
TorchTrainer(train_func, scaling_config=scaling).fit()
```

## Fix

Safe: sets `"GPU": 1`, when the count is a literal that nothing else reads. It leaves `num_workers`
alone, since more workers change the global batch size. It is unsafe if the count may be read back
from the `ScalingConfig`, and there is none if Lightning is given a number of `devices`.

## Limits

The rule is silent if the worker may address another GPU: through `get_devices()`,
`ray.get_gpu_ids()`, a `device_map` of more than its own device, `nn.DataParallel`, a second device
by name, a child process other than a tool such as `wget` or `tar`, or a device that raylint cannot
tell. It is silent on a trial that calls a framework or starts other work.
"""

from functools import partial

from raylint.analysis.trace.defaults import is_commanded
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import default_of, fixed
from raylint.knowledge.gpus import loader_rejects_several_gpus
from raylint.knowledge.libraries.ray import PREPARE_LOADER
from raylint.rules.base import Rule
from raylint.rules.resources.fix_resources import reserve_one_gpu
from raylint.rules.resources.gpus import (
    GpuEntry,
    counts_its_devices,
    default_wrapping,
    gpu_entries,
    may_use_other_gpus,
)
from raylint.rules.resources.trials import move_to_one_gpu, trial_gpus
from raylint.rules.wording import counted


class IdleWorkerGpus(Rule):
    code = "RAY201"

    def check_job(self) -> None:
        for entry in gpu_entries(self.job):
            if entry.gpus <= 1:
                continue
            wrapping = default_wrapping(self.run)
            if not wrapping or may_use_other_gpus(self.run):
                self.leave_alone(entry.site)
                continue
            loader = next((call for call in wrapping if call.name == PREPARE_LOADER), None)
            crash = loader if loader_rejects_several_gpus(self.target) else None
            is_counted = counts_its_devices(self.run)
            self.report(
                entry.site,
                self._message(entry, crash) + (', with devices="auto"' if is_counted else ""),
                causes=[((crash or wrapping[0]).site, "this uses the worker's first GPU only")],
                fix=None
                if is_counted
                else partial(reserve_one_gpu, program=self.program, job=self.job, entry=entry),
                root_cause=self.job,
                rests_on=[entry.value],
            )

    def _message(self, entry: GpuEntry, crash: Call | None) -> str:
        workers, gpus = fixed(default_of(self.job.workers)), entry.gpus
        reserves = f"reserves {gpus:g} GPUs{_by_default(entry)}"
        if type(workers) is int:
            who = f"each of {workers} workers" if workers > 1 else "the worker"
            idle = f"{counted(workers * (gpus - 1), 'GPU')} will sit idle"
            use_all = f"num_workers={workers * gpus:g} to use all {workers * gpus:g}"
        else:
            who, idle, use_all = "each worker", "the rest will sit idle", "one worker for each GPU"
        outcome = f"prepare_data_loader() crashes on {self.target.release}" if crash else idle
        return f'{who} {reserves} but uses 1, so {outcome}; set "GPU": 1 (and {use_all})'


class IdleTrialGpus(Rule):
    code = "RAY201"
    sides = Side.TRAINABLE

    def check_job(self) -> None:
        entry = trial_gpus(self.job)
        if entry is None or entry.gpus <= 1:
            return
        move = move_to_one_gpu(self.run)
        if move is None or may_use_other_gpus(self.run):
            self.leave_alone(entry.site)
            return
        self.report(
            entry.site,
            f"each trial reserves {entry.gpus:g} GPUs{_by_default(entry)} but "
            "uses 1, so the rest will sit idle; reserve 1, which lets more trials run at once",
            causes=[(move.site, "this uses the trial's first GPU only")],
            root_cause=self.job,
            rests_on=[entry.value],
        )


def _by_default(entry: GpuEntry) -> str:
    return "" if entry.is_fixed or is_commanded(entry.value) else " by default"
