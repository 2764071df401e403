"""An argument that the target Ray rejects.

The call raises `TypeError`, or `DeprecationWarning` as an error. Train V2 refuses what V1 borrowed
from Tune: `verbose`, `stop`, `progress_reporter`, `log_to_file`, `sync_config` and Tune's callbacks
in `RunConfig`, `fail_fast`, `checkpoint_frequency`, and also `trainer_resources` and
`resume_from_checkpoint`. `local_dir` went in Ray 2.24, and `report` takes a dict, not keywords.

Some arguments are refused only in the job that they make up, with `ValueError`:

| What | On |
|---|---|
| `checkpoint_frequency` or `checkpoint_at_end` for a trainer with your own loop | V1 too |
| `metric` or `mode` given both to a scheduler and to `TuneConfig` or `tune.run` | Every Ray |
| A trainer with no `scaling_config` | Ray before 2.10; as `AttributeError`, V2 up to 2.45 |

Ray Data's iterators have lost `prefetch_blocks`.

## Bad

```python
from ray import train
from ray.train.torch import TorchTrainer


def train_func():
    train.report(loss=0.25)


TorchTrainer(train_func, run_config=train.RunConfig(name="demo", verbose=1)).fit()
```

## Good

```python
from ray import train
from ray.train.torch import TorchTrainer


def train_func():
    train.report({"loss": 0.25})


TorchTrainer(train_func, run_config=train.RunConfig(name="demo")).fit()
```

## Fix

Safe: gathers `report`'s keywords into a dict; renames a keyword, if the new one is absent; drops
`verbose`, `progress_reporter`, `log_to_file` or a literal `None`. Nothing else is dropped, and a
call is fixed wholly or not at all. A Train config that goes to a `Tuner` keeps its arguments and
becomes Tune's class, which takes them. The fix is unsafe if other code may use the attribute that
the keyword set, as in `config.verbose`.

Unsafe, in a [migration of the whole job](../upgrading-ray.md): `resume_from_checkpoint`,
`upload_dir`, `prefetch_blocks`, and a `trainer_resources` that asks only for CPUs.

## Limits

The rule sees the calls that a job, a script's top level, or a function that builds a config or
reports can reach. It is silent on a `**` whose keys are unknown, and in code that tests Ray's
version or expects the error.
"""

from functools import partial

import libcst as cst

from raylint.analysis.trace.runs import Job, Side
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import is_none
from raylint.findings import Fix
from raylint.fixing.editor import Editor
from raylint.fixing.plan import CannotFix
from raylint.knowledge import migration, timeline
from raylint.rules.api.advice import INSTEAD_OF_KEYWORD, instead_of_keyword
from raylint.rules.api.combinations import refusals
from raylint.rules.api.configs import all_configs
from raylint.rules.api.fallbacks import is_excused_call
from raylint.rules.api.fix_config_classes import use_right_class
from raylint.rules.api.fix_keywords import gather_metrics, keyword_argument, mend_keywords
from raylint.rules.api.rejections import (
    Rejection,
    is_unknown_keyword,
    positional_limit,
    rejections,
    written_callee,
)
from raylint.rules.api.shared import is_checked, is_suppressed, ray_and_mode
from raylint.rules.base import Fixer, Rule
from raylint.rules.wording import counted, listed, misspelt


class RejectedArgument(Rule):
    code = "RAY602"
    sides = Side.ANY
    covers_unknown_jobs = True

    def applies(self) -> bool:
        return is_checked(self.target)

    def visit_Call(self, node: cst.Call) -> None:
        for call in self.calls():
            if (name := written_callee(call)) is not None:
                self._check(call, node, name)

    def _check(self, call: Call, node: cst.Call, name: str) -> None:
        if migration.absence(name, timeline.release_of(self.target)):
            return
        found = rejections(name, call.args, self.target)
        limit = positional_limit(name, self.target)
        has_too_many = limit is not None and len(call.args.positional) > limit
        if not (found or has_too_many) or is_excused_call(call, self.target):
            return
        if found:
            problem = listed([each.problem or f"{each.keyword}=" for each in found])
            remedy, fix = self._remedy(call, node, name, found)
        else:
            problem = f"more than {counted(limit or 0, 'positional argument')}"
            remedy, fix = "pass the others by keyword", None
        callee, error = name.rpartition(".")[2], self._error(name, found)
        self.report(
            call.site,
            f"{callee}() rejects {problem} on {ray_and_mode(self.target)}, "
            f"so it raises {error}; {remedy}",
            fix=fix,
            only_on=self.target,
        )

    def _error(self, name: str, found: list[Rejection]) -> str:
        if not found or any(is_unknown_keyword(name, e.keyword, self.target) for e in found):
            return "TypeError"
        return "an error" if any(each.problem for each in found) else "DeprecationWarning"

    def _remedy(
        self, call: Call, node: cst.Call, name: str, found: list[Rejection]
    ) -> tuple[str, Fixer | None]:
        keywords = [each.keyword for each in found]
        accepted = timeline.words(name, "takes", timeline.release_of(self.target))
        if (
            name in migration.REPORTS
            and not call.args.positional
            and "metrics" not in call.args.keywords
        ):
            example = f'report({{"{keywords[0]}": ...}})'
            return f"pass the metrics as one dict, {example}", partial(_gather, call, keywords)
        uses = [use for use in all_configs(self.program) if use.call.site == call.site]
        is_for_tune = bool(uses) and all(use.job.is_tuning and use.is_wrong for use in uses)
        if is_for_tune and not rejections(uses[0].right_class, call.args, self.target):
            hidden = partial(is_suppressed, code=self.code)
            fix = partial(use_right_class, program=self.program, use=uses[0], is_suppressed=hidden)
            return f"give the Tuner a {uses[0].right_class}", fix
        advice = {e.keyword: e.remedy or self._instead(call, name, e.keyword) for e in found}
        needless = [keyword for keyword, instead in advice.items() if instead is None]
        removal = [f"remove {listed(needless)}"] if needless else []
        remedy = ", and ".join(dict.fromkeys([*removal, *filter(None, advice.values())]))
        if any(each.problem for each in found):
            return remedy, None
        return remedy, partial(
            mend_keywords, program=self.program, call=node, keywords=keywords, accepted=accepted
        )

    def _instead(self, call: Call, name: str, keyword: str) -> str | None:
        """None if nothing is lost by removing the keyword."""
        release = timeline.release_of(self.target)
        accepted = timeline.words(name, "takes", release)
        if (new := migration.RENAMED_KEYWORDS.get(keyword)) in accepted:
            if new in call.args.keywords:
                return f"keep only {new}, with the value that you want"
            how = ", as an absolute path" if new == "storage_path" else ""
            return f"rename {keyword} to {new}{how}"
        having = [e for e in timeline.releases() if keyword in timeline.words(name, "takes", e)]
        if having and keyword not in accepted and all(each > release for each in having):
            mode = " with Train V2" if all(each.v2 for each in having) else ""
            return f"use {having[0]} or later{mode} for {keyword}"
        if name in migration.REPORTS:
            return "put every metric in the dict"
        if keyword in migration.COSMETIC_KEYWORDS or is_none(call.args.keywords.get(keyword)):
            return None
        is_unheard_of = not having and keyword not in INSTEAD_OF_KEYWORD
        if is_unheard_of and (meant := misspelt(keyword, accepted - call.args.keywords.keys())):
            return f"write {meant} if that is what {keyword} means"
        return instead_of_keyword(keyword)


class RejectedCombination(Rule):
    """For what only the whole job shows."""

    code = "RAY602"
    sides = Side.DRIVER | Side.TRAINABLE

    def applies(self) -> bool:
        return is_checked(self.target)

    def check_launch(self, job: Job) -> None:
        for call, message, cause, is_on_every_ray in refusals(self.run, job):
            if not is_excused_call(call, job.target):
                only_on = None if is_on_every_ray else job.target
                self.report(call.site, message, causes=[cause], only_on=only_on)


def _gather(call: Call, metrics: list[str], editor: Editor) -> Fix:
    node, others = call.site.node, call.args.keywords.keys() - set(metrics)
    # A `**` that also holds the checkpoint cannot go into the dict.
    if not isinstance(node, cst.Call) or not all(keyword_argument(node, k) for k in others):
        raise CannotFix("a `**` holds both metrics and other arguments")
    return gather_metrics(editor, node, metrics)
