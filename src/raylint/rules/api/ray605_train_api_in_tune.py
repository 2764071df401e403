"""Under Train V2, a Tune trainable calls `ray.train.report`, `get_context` or `get_checkpoint`.

From Ray 2.7 these served Tune as well. Under V2 they belong to Train's workers alone: from 2.51
they raise `DeprecationWarning` in a trial, and every trial fails.

## Bad

```python
from ray import train, tune


def objective(config):
    train.report({"loss": config["x"] ** 2})


tune.Tuner(objective, param_space={"x": tune.uniform(-1, 1)}).fit()
```

## Good

```python
from ray import tune


def objective(config):
    tune.report({"loss": config["x"] ** 2})


tune.Tuner(objective, param_space={"x": tune.uniform(-1, 1)}).fit()
```

## Fix

Safe: uses the `ray.tune` function of the same name. There is no fix where Tune has no equivalent (a
rank, `checkpoint_dir_name`), or where a Train worker runs the same function.

## Limits

The train function of a job that the trainable builds runs in Train's workers, and is not reported.
"""

from functools import partial

from raylint.analysis.trace.runs import Run, Side
from raylint.analysis.trace.steps import Call
from raylint.findings import Fix
from raylint.fixing.editor import Editor
from raylint.fixing.plan import CannotFix
from raylint.knowledge import migration, timeline
from raylint.rules.api.fallbacks import is_excused_call
from raylint.rules.api.fix_names import callee_of, repoint
from raylint.rules.api.shared import is_suppressed
from raylint.rules.base import Rule

_CONTEXT = "ray.train.get_context"
_TRAIN_ONLY = ("ray.train.report", "ray.train.get_checkpoint", _CONTEXT)


class TrainApiInTune(Rule):
    code = "RAY605"
    sides = Side.TRAINABLE

    def applies(self) -> bool:
        return self.target.v2_since(*migration.STRICT_V2_FROM)

    def on_call(self, call: Call) -> None:
        if call.name not in _TRAIN_ONLY or "._internal." in getattr(call.callee, "written", ""):
            return
        if is_excused_call(call, self.target):
            return
        has_equivalent = self._has_equivalent(call, self.run)
        caveat = "" if has_equivalent else ", without the ranks and options that only Train has"
        self.report(
            call.site,
            f"under Train V2 {call.name}() raises in a Tune trial, so every trial fails; "
            f"use {_in_tune(call)}(){caveat}",
            causes=[(self.job.site, "this runs it as a trial")],
            fix=partial(self._use_tune, call) if has_equivalent else None,
            only_on=self.target,
        )

    def _has_equivalent(self, call: Call, run: Run) -> bool:
        if call.name == _CONTEXT:
            asked = (each.method for each in run.calls() if each.receiver is call.result)
            return all(method in migration.TRIAL_METHODS for method in asked)
        release = timeline.release_of(self.target)
        own, tunes = (timeline.words(n, "takes", release) for n in (call.name, _in_tune(call)))
        return (own - tunes).isdisjoint(call.args.keywords) and len(call.args.positional) <= 2

    def _use_tune(self, call: Call, editor: Editor) -> Fix:
        runs = self.program.all_runs()
        calls = [(run, each) for run in runs for each in run.calls(*_TRAIN_ONLY)]
        staying = {
            each.site
            for run, each in calls
            if run.side is not Side.TRAINABLE
            or not self._has_equivalent(each, run)
            or (len(each.args.positional) > 1 and each.site != call.site)
            or is_suppressed(each.site, self.code)
        }
        if call.site in staying:
            raise CannotFix("this call is also made where Tune's function would not do")
        willing = {callee_of(e): _in_tune(e) for _, e in calls if e.site not in staying}
        repoint(editor, {callee_of(call): _in_tune(call)}, willing, Side.TRAINABLE)
        if len(call.args.positional) > 1:
            # Tune takes the checkpoint by keyword only.
            if (checkpoint := call.argument_node("checkpoint", 1)) is None:
                raise CannotFix
            editor.wrap(checkpoint.value, "checkpoint=", "")
        return editor.safe(f"use {_in_tune(call)}")


def _in_tune(call: Call) -> str:
    return call.name.replace("ray.train.", "ray.tune.")
