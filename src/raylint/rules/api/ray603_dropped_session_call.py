"""Under Train V2, a worker calls `ray.air.session` or `tune.report`, which does nothing there.

Those functions talk to a V1 session, and a V2 worker has none. Ray warns once and carries on: every
rank is told that it is rank 0 of 1, there is no dataset shard and no checkpoint to resume from, and
all reports and their checkpoints vanish.

## Bad

```python
from ray.air import session
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer


def train_func():
    session.report({"rank": session.get_world_rank()})


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
```

## Good

```python
from ray import train
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer


def train_func():
    train.report({"rank": train.get_context().get_world_rank()})


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
```

## Fix

Unsafe, because the program starts to behave differently: uses the `ray.train` equivalents. It
changes all of a job's calls or none, since true ranks with dropped reports, or the reverse, are
worse than either. So there is no fix if one of their files is not being checked, if one has no
equivalent (`get_trial_id`), or if a Tune trainable or the driver runs the same function. Only a
[migration of the whole job](../upgrading-ray.md) replaces `get_trial_name` and `get_trial_dir`.

## Limits

A function that no job is known to reach may be a Tune trainable, where these calls work, so it is
not reported. Nor is a call that is a fallback for an older Ray.
"""

from collections import defaultdict

import libcst as cst

from raylint.analysis.trace.runs import Run, Side
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Api
from raylint.findings import Fix
from raylint.fixing.editor import Editor
from raylint.fixing.plan import CannotFix
from raylint.knowledge import migration, timeline
from raylint.rules.api.fallbacks import is_for_other_ray
from raylint.rules.api.fix_names import callee_of, repoint
from raylint.rules.api.shared import is_suppressed
from raylint.rules.base import Rule
from raylint.source.parsing import ParsedFile

_OUTCOMES = {
    "report": "this report and its checkpoint are dropped",
    "get_checkpoint": "this is always None and a restart begins again",
    "get_dataset_shard": "this is None and not the shard",
    **dict.fromkeys(("get_world_rank", "get_local_rank", "get_node_rank"), "every rank gets 0"),
    **dict.fromkeys(("get_world_size", "get_local_world_size"), "this is 1 on any cluster"),
}


class DroppedSessionCall(Rule):
    code = "RAY603"

    def check_job(self) -> None:
        calls = _dropped_calls(self.run)
        others = ", and change all of this job's session calls together" if len(calls) > 1 else ""
        for call in calls:
            old, new = call.name.removeprefix("ray."), _equivalent(call)
            outcome = _OUTCOMES.get(old.rpartition(".")[2], "this is always None")
            self.report(
                call.site,
                f"Train V2 ignores {old}(), so {outcome}; "
                + (f"use {new}()" if new else "pass what you need in train_loop_config")
                + others,
                causes=[(self.job.site, "this trainer runs it in a worker")],
                fix=self._use_train,
                root_cause=self.job,
                only_on=self.target,
            )

    def _use_train(self, editor: Editor) -> Fix:
        by_file: dict[ParsedFile, dict[cst.CSTNode, str]] = defaultdict(dict)
        for call in self._calls_that_go_together():
            if (new := _equivalent(call)) is None:
                raise CannotFix(f"Train V2 has nothing in place of {call.name}()")
            if is_suppressed(call.site, self.code):
                raise CannotFix("another of the job's calls is suppressed")
            by_file[call.site.file][callee_of(call)] = new
        for file, new_names in by_file.items():
            repoint(editor.of(file), new_names, side=Side.WORKER)
        return editor.unsafe("use ray.train for all of the job's session calls")

    def _calls_that_go_together(self) -> list[Call]:
        """This job's, and those of each job that shares one."""
        runs = self.program.all_runs()
        others = [{call.site: call for call in _dropped_calls(run)} for run in runs]
        calls = {call.site: call for call in _dropped_calls(self.run)}
        while joined := [each for each in others if not calls.keys().isdisjoint(each)]:
            for each in joined:
                calls |= each
                others.remove(each)
        return list(calls.values())


def _dropped_calls(run: Run) -> list[Call]:
    job = run.job
    if run.side is not Side.WORKER or job is None or job.call is None or not job.target.v2:
        return []
    release = timeline.release_of(job.target)
    calls = {
        call.site: call
        for call in run.calls()
        if type(call.callee) is Api
        if call.name == "ray.tune.report" or call.name.startswith(f"{migration.SESSION}.")
        if timeline.is_offered(call.name, release) and not is_for_other_ray(call, job.target)
    }
    return list(calls.values())


def _equivalent(call: Call) -> str | None:
    name = call.name.rpartition(".")[2]
    if name in migration.CONTEXT_METHODS:
        return f"ray.train.get_context().{name}"
    return f"ray.train.{name}" if name in migration.SESSION_FUNCTIONS else None
