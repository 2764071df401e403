"""A key of `resources_per_worker` is a misspelling of `"CPU"`, `"GPU"` or `"memory"`.

Resource names are case-sensitive, and any name that Ray does not know is a custom resource. No node
has a `"gpu"` or a `"num_cpus"`, so the workers are never scheduled, and start-up is retried for
ever.

## Bad

```python
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer


def train_func():
    print("started")


scaling = ScalingConfig(num_workers=2, resources_per_worker={"cpu": 4})
TorchTrainer(train_func, scaling_config=scaling).fit()
```

## Good

```python
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer


def train_func():
    print("started")


scaling = ScalingConfig(num_workers=2, resources_per_worker={"CPU": 4})
TorchTrainer(train_func, scaling_config=scaling).fit()
```

## Fix

Safe: writes Ray's name. There is none if the dict has that name already, or if anything else reads
the dict. It is unsafe if the resources may be read back from the config, or from a dict of its
arguments.

## Limits

An amount of 0 is not reported, since Ray drops it, nor is a name that the script declares in
`ray.init(resources=...)`. Tune's `with_resources` does take `"cpu"` and `"gpu"`.
"""

from functools import partial

from raylint.analysis.trace.runs import Job, Side
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Dict, Value, options_of
from raylint.knowledge.libraries.ray import SCALING_CONFIGS
from raylint.rules.base import Rule
from raylint.rules.resources.fix_resources import respell_resource
from raylint.rules.resources.gpus import misspelled_resources


class MisspelledResource(Rule):
    code = "RAY204"
    sides = Side.DRIVER | Side.TRAINABLE

    def on_call(self, call: Call) -> None:
        # A config that a helper builds may reach its trainer by a way that is not followed.
        if not self.run.jobs and call.name in SCALING_CONFIGS:
            self._check(call.args.get("resources_per_worker"))

    def check_launch(self, job: Job) -> None:
        self._check(job.resources)

    def _check(self, resources: Value | None) -> None:
        for misspelling in misspelled_resources(resources):
            if not self._is_declared(misspelling.written):
                is_loaded = misspelling.resources.origin is not None
                self.report(
                    misspelling.key,
                    f'"{misspelling.written}"{" in the default config" if is_loaded else ""} names '
                    "a custom resource that no node has, so the job waits for ever; "
                    f'write "{misspelling.meant}"',
                    fix=partial(respell_resource, program=self.program, misspelling=misspelling),
                    rests_on=[
                        misspelling.resources.slots[misspelling.written] if is_loaded else None
                    ],
                )

    def _is_declared(self, name: str) -> bool:
        inits = (call for run in self.program.runs for call in run.calls("ray.init"))
        declared = (each for call in inits for each in options_of(call.args.get("resources")))
        return any(type(each) is Dict and name in each.slots for each in declared)
