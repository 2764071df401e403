"""The job needs more than its cluster can ever give, so it waits for ever.

Ray does not refuse such a job; it only logs that it is waiting. That happens when the workers need
more than the cluster has at its largest, or one of them more than any node has. It also happens
when Tune's trials hold every CPU, while each waits for Ray Data's tasks or for a trainer that needs
CPUs of its own.

A worker reserves one CPU by default, or with `use_gpu=True` one GPU and no CPU. Train V1 reserves
one more CPU for its coordinator.

## Bad

```python
import ray
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer


def train_func():
    print("training")


ray.init(num_cpus=4)
TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=8)).fit()
```

## Good

```python
import ray
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer


def train_func():
    print("training")


ray.init(num_cpus=4)
TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=4)).fit()
```

## Limits

The cluster must be described by `ray.init(num_cpus=..., num_gpus=...)`, or by a KubeRay `RayJob`
whose entrypoint runs the script. The rule is silent if several descriptions differ. It counts only
CPUs and GPUs, takes an elastic job at its smallest, and does not know what other jobs hold.
"""

import math

from raylint.analysis.trace.defaults import rests_on_a_default
from raylint.analysis.trace.logic import FALSE
from raylint.analysis.trace.runs import Job, Side
from raylint.rules.base import Cause, Rule
from raylint.rules.resources.capacity import Capacity, Resources, capacity_for
from raylint.rules.resources.demands import Demand, trials_demand, workers_demand
from raylint.rules.resources.gpus import placement_strategy
from raylint.rules.resources.trials import data_tasks
from raylint.rules.wording import counted, listed


class CannotBeScheduled(Rule):
    code = "RAY208"
    sides = Side.DRIVER | Side.TRAINABLE

    def check_launch(self, job: Job) -> None:
        is_tuned_trainer = job.is_tuning and any(each.tuned_by is job for each in self.run.jobs)
        demand = trials_demand(job) if job.is_tuning else workers_demand(job)
        if demand is None or is_tuned_trainer or not self._runs_by_default(job):
            return
        if (capacity := capacity_for(self.program, job)) is None:
            return
        if not capacity.room(demand.each):
            who = "trial" if job.is_tuning else "worker"
            need = _amount(demand.each)
            problem = f"each {who} needs {need}, more than any node of {capacity.source} has"
            self._report(
                job, demand, capacity, problem, f"reserve less for each {who}, or use larger nodes"
            )
        elif job.is_tuning:
            self._check_trials(job, demand, capacity)
        elif shortage := _shortage(job, demand, capacity):
            self._report(
                job, demand, capacity, shortage, "lower num_workers, or enlarge the cluster"
            )

    def _runs_by_default(self, job: Job) -> bool:
        return job.run is not None and self.run.logic.by_default(job.run.base) != FALSE

    def _check_trials(self, job: Job, demand: Demand, capacity: Capacity) -> None:
        total, trial = capacity.total("CPU"), job.run
        running = min(demand.processes, capacity.room(demand.each))
        if trial is None or math.inf in (total, running):
            return
        held = running * demand.each.get("CPU", 0)
        needs = [(1.0, "Ray Data's tasks", call.site) for call in data_tasks(trial)]
        for inner in trial.jobs:
            workers = None if inner.is_tuning else workers_demand(inner)
            if workers and inner.site and self._runs_by_default(inner):
                needs.append((workers.total("CPU"), "its trainer", inner.site))
        for cpus, what, site in needs:
            # A trainer that is too large in any case has a finding of its own.
            if total - held < cpus <= total:
                most = int((total - cpus) // demand.each["CPU"])
                problem = (
                    f"{counted(running, 'trial')} at once take {held:g} of the "
                    f"{counted(total, 'CPU')} "
                    f"of {capacity.source}, and each needs {cpus:g} more for {what}"
                )
                remedy = (
                    f"set max_concurrent_trials={most}"
                    if most
                    else "reserve fewer CPUs for each trial"
                )
                self._report(job, demand, capacity, problem, remedy, (site, "this waits for a CPU"))
                return

    def _report(
        self,
        job: Job,
        demand: Demand,
        capacity: Capacity,
        problem: str,
        remedy: str,
        *causes: Cause,
    ) -> None:
        rests_on = [*demand.rests_on, *capacity.rests_on]
        by_default = "by default " if rests_on_a_default(*rests_on) else ""
        site = (job.scaling.site if job.scaling and job.scaling.made_by else None) or job.site
        if site is not None:
            self.report(
                site,
                f"{by_default}{problem}, so the job waits for ever; {remedy}",
                causes=[(capacity.span, "the cluster's size is set here"), *causes],
                rests_on=rests_on,
                root_cause=job,
                only_on=job.target if demand.besides else None,
            )


def _amount(need: Resources) -> str:
    return listed([counted(amount, name) for name, amount in need.items()])


def _shortage(job: Job, demand: Demand, capacity: Capacity) -> str | None:
    strategy = placement_strategy(job)
    room = capacity.room(demand.each, 1 if strategy == "STRICT_SPREAD" else math.inf)
    room = capacity.room_on_a_node(demand.each) if strategy == "STRICT_PACK" else room
    workers = counted(demand.processes, "worker")
    if room < demand.processes:
        how = f" under {strategy}" if strategy in ("STRICT_SPREAD", "STRICT_PACK") else ""
        size = f" of {_amount(demand.each)} each" if demand.each else ""
        return f"it needs {workers}{size}, but {capacity.source} holds at most {room:g}{how}"
    if (cpus := demand.total("CPU")) > capacity.total("CPU"):
        return (
            f"it needs {counted(cpus, 'CPU')} for {workers} and Train V1's coordinator, but "
            f"{capacity.source} has {capacity.total('CPU'):g}"
        )
    return None
