"""The driver calls a function that works only in a worker.

`prepare_model` and `prepare_data_loader` raise outside a worker. Under Train V2 so do `report`,
`get_context`, `get_checkpoint`, `get_dataset_shard`, `get_all_reported_checkpoints`, the functions
of `ray.train.collective`, the constructor of Lightning's `RayTrainReportCallback` and, from Ray
2.50, `get_device`, with `cannot be used outside of a Ray Train training function`. Calling the
train function yourself, as a dry run, fails in the same way. So does importing a module that makes
such a call at its top level.

## Bad

```python
import torch
from ray.train.torch import TorchTrainer, prepare_model

model = prepare_model(torch.nn.Linear(8, 2))


def train_func():
    print(model)


TorchTrainer(train_func).fit()
```

## Good

```python
import torch
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(8, 2))
    print(model)


TorchTrainer(train_func).fit()
```

## Limits

The rule is silent inside a `try` that handles the error, and where a helper makes the call under a
condition that raylint cannot settle, since that may be how it tells a worker from the driver. The
top level of another module is checked only if the job's file imports it at its own top level and
the job uses something from it, since otherwise only workers may import it.
"""

from functools import cached_property

from raylint.analysis.trace.runs import Job, Side
from raylint.analysis.trace.signatures import function_behind
from raylint.analysis.trace.steps import Call
from raylint.knowledge.worker_api import PREPARATIONS, REPLACED_IN_TUNE, raising_on_driver
from raylint.rules.base import Rule
from raylint.rules.crossing.driver_calls import calls_made_by_importing, driver_call, is_driver_code


class WorkerApiOnDriver(Rule):
    code = "RAY103"
    sides = Side.DRIVER | Side.TRAINABLE

    def applies(self) -> bool:
        return is_driver_code(self.program, self.run)

    def on_call(self, call: Call) -> None:
        if call.name in self._raising and (found := driver_call(self.program, self.run, call)):
            self._report_call(*found)

    def check_launch(self, job: Job) -> None:
        for call in calls_made_by_importing(job):
            if call.name in raising_on_driver(job.target):
                self._report_call(call, None)

    @cached_property
    def _raising(self) -> frozenset[str]:
        names = raising_on_driver(self.target)
        if self.run.side is Side.DRIVER:
            return names
        # A V1 trial has a session of its own, and RAY605 speaks for what `ray.tune` replaces.
        return names - REPLACED_IN_TUNE if self.target.v2 else frozenset()

    def _report_call(self, call: Call, training: Call | None) -> None:
        api = call.name.removesuffix("().__init__").rpartition(".")[2]
        function = function_behind(training.callee) if training is not None else None
        error = "RuntimeError" if self.target.v2 else "SessionMisuseError"
        if function is not None:
            message = (
                f"the driver runs {function.name}() itself, so its {api}() raises {error}; "
                "run it only through the trainer's fit()"
            )
            cause = call.site, "this needs a worker"
        else:
            message = f"{api}() runs on the driver here, so it raises {error}; call it in a worker"
            *_, outermost = call.stack()
            cause = outermost.site, "the driver comes to it from here"
        site = (training or call).site
        self.report(
            site,
            message,
            causes=[cause] if cause[0] != site else [],
            root_cause=training,
            only_on=None if call.name in PREPARATIONS else self.target,
        )
