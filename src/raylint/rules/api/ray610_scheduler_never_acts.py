"""An early-stopping scheduler never gets the chance to stop a trial.

ASHA, HyperBand and the median rule decide when a trial reports. If the only report comes at the
end, every trial has run in full by then, and the search costs as much as it would with no
scheduler. They also measure progress by the key that `time_attr` names. ASHA and the median rule
pass over, in silence, every result that lacks it; HyperBand fails.

What the workers of a trial's V2 trainer report reaches Tune only through
`ray.tune.integration.ray_train.TuneReportCallback`.

## Bad

```python
from ray import tune
from ray.tune.schedulers import ASHAScheduler


def objective(config):
    for epoch in range(100):
        score = config["rate"] * epoch
    tune.report({"score": score})


search = tune.TuneConfig(metric="score", mode="max", scheduler=ASHAScheduler(), num_samples=20)
tune.Tuner(objective, param_space={"rate": tune.uniform(0, 1)}, tune_config=search).fit()
```

## Good

```python
from ray import tune
from ray.tune.schedulers import ASHAScheduler


def objective(config):
    for epoch in range(100):
        tune.report({"score": config["rate"] * epoch})


search = tune.TuneConfig(metric="score", mode="max", scheduler=ASHAScheduler(), num_samples=20)
tune.Tuner(objective, param_space={"rate": tune.uniform(0, 1)}, tune_config=search).fit()
```

## Limits

Every report must be in sight. Silent where a callback may report, on generators, on the steps of a
`Trainable` class, and on the keys that Tune adds by itself, such as `training_iteration`. A report
inside a loop counts as repeated, whatever test it stands behind.

A scheduler may be given by name, directly or through `tune.create_scheduler`, if the name is fixed.
A name that Ray lacks, such as `"asha"`, raises a `ValueError` and is not reported.
"""

from raylint.analysis.queries.configs import Config, class_name, reporter_of, schedulers_of
from raylint.analysis.queries.reports import may_hold, reported_keys, reports_of, shows_every_report
from raylint.analysis.trace.defaults import is_stated
from raylint.analysis.trace.logic import FALSE
from raylint.analysis.trace.runs import Job, Run, Side
from raylint.analysis.trace.values import default_of, fixed
from raylint.knowledge.checkpoints import AUTOMATIC_METRICS, PAUSING_SCHEDULERS, STOPPING_SCHEDULERS
from raylint.rules.api.last_reports import only_result, relayed_run
from raylint.rules.base import Rule
from raylint.rules.wording import or_did_you_mean


class SchedulerNeverActs(Rule):
    code = "RAY610"
    sides = Side.DRIVER | Side.TRAINABLE

    def check_launch(self, job: Job) -> None:
        trial = reporter_of(self.run, job).run
        for scheduler in schedulers_of(self.run, job):
            name = class_name(scheduler)
            if trial is None or name not in STOPPING_SCHEDULERS | PAUSING_SCHEDULERS:
                continue
            if self.run.logic.by_default(scheduler.path) == FALSE:
                continue
            reporting = relayed_run(trial)
            if (last := only_result(reporting)) is None:
                self._check_clock(scheduler, reporting)
                continue
            self.report(
                last,
                f"this is a trial's only result and comes at its end, so {name} can stop no trial "
                f"early; {_remedy(reporting)}, or drop the scheduler",
                causes=[(scheduler.call.site, "it acts only when a trial reports")],
            )

    def _check_clock(self, scheduler: Config, reporting: Run) -> None:
        name = class_name(scheduler)
        for _, clock in scheduler.setting(self.run, "time_attr", None if scheduler.named else 0):
            key = fixed(default_of(clock))
            if type(key) is not str or not is_stated(clock) or key in AUTOMATIC_METRICS:
                continue
            keys = reported_keys(reporting)
            if not keys or may_hold(keys, key):
                continue
            outcome = (
                "fails at the first result" if name in PAUSING_SCHEDULERS else "stops no trial"
            )
            self.report(
                scheduler.call.site,
                f'time_attr "{key}"{"" if fixed(clock) else " (the default)"} is never reported, '
                f'so {name} {outcome}; report it, or use "training_iteration"'
                f"{or_did_you_mean(key, keys)}",
                causes=[(each.site, f'this has no "{key}"') for each in reports_of(reporting)[-1:]],
                rests_on=[clock],
            )


def _remedy(reporting: Run) -> str:
    """A trial that waits for a trainer cannot report in the meantime."""
    inner = reporting.jobs[0] if len(reporting.jobs) == 1 else None
    if inner is None or inner.is_tuning or inner.run is None:
        return "report after each epoch"
    relay = (
        "put Ray's TuneReportCallback() in the callbacks of the trainer's RunConfig"
        if inner.target.v2
        else "give the Tuner the trainer itself"
    )
    if only_result(inner.run) is None and (
        reports_of(inner.run) or not shows_every_report(inner.run)
    ):
        return f"to pass on the workers' reports, {relay}"
    return f"have the workers report after each epoch and {relay}"
