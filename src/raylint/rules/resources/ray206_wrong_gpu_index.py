"""Several GPU workers name one device, or take their world rank for a device.

The workers of a torch job on one node all see every GPU that the job has there. So `"cuda:0"`,
`set_device(0)` and `device_map={"": 0}` put them all on the same one, while the others idle. With
`device_map="auto"` each worker spreads its copy of the model over all of them, which data-parallel
training refuses. The world rank works on one node, but on a second it names a GPU that is
not there.

## Bad

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(8, 2))
    print(model(torch.ones(8).to("cuda:0")))


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2, use_gpu=True)).fit()
```

## Good

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, get_device, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(8, 2))
    print(model(torch.ones(8).to(get_device())))


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2, use_gpu=True)).fit()
```

## Fix

Puts `get_device()` in its place. It is unsafe, since that gives a `torch.device` where there was a
string or a number. There is none for a device that is named outside the worker's code, or whose
name is also used as a string.

## Limits

Plain `"cuda"` is the worker's own GPU. A fixed number is not reported where each worker has a node
to itself, as under `STRICT_SPREAD` or with four GPUs or more, nor if the code hides the other GPUs.
The world rank is not reported on a cluster that is known to have one GPU node. `map_location` is
not reported if what it loads is then moved, or copied into a model.
"""

from functools import partial

from raylint.analysis.trace.defaults import origins, settled
from raylint.analysis.trace.values import fixed
from raylint.knowledge.gpus import HIDES_OTHER_GPUS, LIKELY_WHOLE_NODE
from raylint.knowledge.known import KNOWN
from raylint.knowledge.processes import VARIABLE_SETTERS
from raylint.rules.base import Rule
from raylint.rules.resources.capacity import capacity_for
from raylint.rules.resources.fix_own_device import use_own_device
from raylint.rules.resources.gpus import gpu_entries, placement_strategy
from raylint.rules.resources.indexes import Devices, Fault, WrongDevice


class WrongGpuIndex(Rule):
    code = "RAY206"

    def applies(self) -> bool:
        job = self.job
        shares_gpus = (
            job.call is not None
            and job.call.name.removesuffix("().__init__") in KNOWN.gpu_sharing_trainers
        )
        return shares_gpus and job.has_several_workers and bool(fixed(settled(job.use_gpu), True))

    def check_job(self) -> None:
        gpus = max((each.gpus for each in gpu_entries(self.job)), default=1)
        seen = set()
        for wrong in list(Devices(self.run, self.job).wrong()):
            # One setting, or one variable of the driver's, is one mistake however often it is used.
            origin = wrong.written or next(origins(wrong.value), None) or wrong.value.site
            if origin in seen or not self._is_harmful(wrong.fault, gpus):
                continue
            seen.add(origin)
            site = wrong.written or wrong.call.site
            is_elsewhere = wrong.call.site.node not in (site.node, *site.file.ancestors(site.node))
            self.report(
                site,
                _message(wrong, gpus),
                causes=[(wrong.call.site, "it is used here")] * is_elsewhere
                + [(self.job.site, "this job has several GPU workers")],
                fix=partial(use_own_device, program=self.program, wrong=wrong)
                if gpus <= 1
                else None,
                rests_on=[wrong.value],
            )

    def _is_harmful(self, fault: Fault, gpus: float) -> bool:
        job, strategy = self.job, placement_strategy(self.job)
        capacity = capacity_for(self.program, job)
        if fault is Fault.WORLD_RANK:
            return strategy != "STRICT_PACK" and (capacity is None or capacity.gpu_nodes > 1)
        if strategy in ("STRICT_SPREAD", None) or self._may_hide_gpus():
            return False
        if capacity is not None and capacity.room_on_a_node({"GPU": max(gpus, 1)}) <= 1:
            return False
        is_on_one_gpu = gpus < 1 and gpus * job.sampled_world_size <= 1
        return (
            gpus <= 1 if fault is Fault.SPREAD else gpus < LIKELY_WHOLE_NODE and not is_on_one_gpu
        )

    def _may_hide_gpus(self) -> bool:
        sharing, visible = HIDES_OTHER_GPUS
        sets = (
            call for call in self.run.calls(*VARIABLE_SETTERS) if fixed(call.args.first) == visible
        )
        around = self.job.surroundings
        return (
            any(sets)
            or sharing in self.program.file.text
            or around.imports_mention(sharing)
            or around.is_set_at_launch(sharing)
        )


def _message(wrong: WrongDevice, gpus: float) -> str:
    own = "get_device()" if gpus <= 1 else "get_devices(), which lists the worker's own"
    if wrong.fault is Fault.WORLD_RANK:
        return (
            "the world rank counts across nodes, so on a second node this names a GPU that is "
            f"not there; use ray.train.torch.{own}"
        )
    given = f'"{wrong.text}"{" (the default)" if any(origins(wrong.value)) else ""}'
    if wrong.fault is Fault.SPREAD:
        return (
            f"with device_map={given} each worker spreads its copy of the model over all the GPUs "
            "of its node, which data-parallel training refuses; pass "
            f'device_map={{"": ray.train.torch.get_device()}}'
        )
    return (
        f"the workers of a node all see its GPUs, so {given} is the same one for all of them; use "
        f"ray.train.torch.{own}"
    )
