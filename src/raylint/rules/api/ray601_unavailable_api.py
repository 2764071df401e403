"""A Train, AIR or Tune name that the target Ray lacks, or that only raises there.

The import fails with `ImportError`, the attribute with `AttributeError`, or the call with
`DeprecationWarning`, which Ray raises as an error. The name may be too old, such as
`ray.air.Checkpoint`, `Checkpoint.from_dict`, `LightningTrainer` or `TorchTrainer.restore`; or too
new, such as `ray.train.collective` before Ray 2.48. What each release has is read from its wheel.

It may also be a name that no release has had, such as `ray.train.get_rank`; an attribute of a
result or checkpoint, such as `result.log_dir`, `result.config` or `checkpoint.uri`; or one of the
Ray Data calls that used to feed a job, such as `Dataset.to_torch`, `window` or `iter_epochs`.

## Bad

```python
from ray.air import Checkpoint


def load(folder):
    return Checkpoint.from_directory(folder)
```

## Good

```python
from ray.train import Checkpoint


def load(folder):
    return Checkpoint.from_directory(folder)
```

## Fix

Safe: takes the name from its new place, when it only moved and every use of it still works. A new
import line keeps the `# noqa` and `# type: ignore` comments of the old one.

Unsafe, in a [migration of the whole job](../upgrading-ray.md): dict checkpoints, `TorchCheckpoint`,
`restore`, `can_restore`, `result.log_dir`, `result.config` and `checkpoint.uri`.

## Limits

The rule is silent under `try` with `except ImportError`, behind a test of Ray's version, and under
`TYPE_CHECKING`. It says nothing of private modules, of the rest of Ray Data, or of Ray before 2.0.
A name that no release has had is reported only in the main packages, such as `ray.tune` and
`ray.train.torch`. A Ray newer than raylint's data is taken to be like the newest in it, except that
it may have new names.
"""

from functools import partial

import libcst as cst

from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import options_of
from raylint.knowledge import migration, timeline, uncharted
from raylint.knowledge.timeline import Absence, Release
from raylint.knowledge.versions import Target
from raylint.rules.api.advice import instead_of
from raylint.rules.api.availability import (
    absent_attribute,
    absent_method,
    absent_through_alias,
    bad_imports,
    bad_uses,
)
from raylint.rules.api.fallbacks import is_excused_call, is_excused_read
from raylint.rules.api.fix_unavailable import mend_import, mend_use
from raylint.rules.api.shared import is_checked, ray_and_mode
from raylint.rules.base import FileRule, Rule
from raylint.rules.wording import or_did_you_mean


class UnavailableName(FileRule):
    code = "RAY601"

    def applies(self) -> bool:
        return is_checked(self.program.target)

    def visit_Import(self, node: cst.Import) -> None:
        self._check_import(node)

    def visit_ImportFrom(self, node: cst.ImportFrom) -> None:
        self._check_import(node)

    def _check_import(self, statement: cst.Import | cst.ImportFrom) -> None:
        target = self.program.target
        release = timeline.release_of(target)
        for bad in bad_imports(self.names, statement, release):
            wanted = bad.imports[0].loaded if bad.imports else bad.absence.name
            self.report(
                self.site(bad.node),
                _message(bad.absence, wanted, target, "ImportError"),
                causes=[(self.site(bad.call) if bad.call else None, "this call raises")],
                fix=partial(mend_import, bad=bad, release=release),
                only_on=target,
            )

    def check_file(self) -> None:
        target = self.program.target
        release = timeline.release_of(target)
        for use, absence in bad_uses(self.names, release):
            self.report(
                self.site(use.part(absence.name)),
                _message(absence, use.dotted, target),
                fix=partial(mend_use, use=use, absent=absence.name, release=release),
                only_on=target,
            )


class UnavailableCallee(Rule):
    """For what the imports alone do not show."""

    code = "RAY601"
    sides = Side.ANY
    covers_unknown_jobs = True

    def applies(self) -> bool:
        return is_checked(self.target)

    def visit_Call(self, node: cst.Call) -> None:
        for call in self.calls():
            self._check(call, node)

    def _check(self, call: Call, node: cst.Call) -> None:
        release = timeline.release_of(self.target)
        absence = absent_method(call, self.run.side, release)
        absence = absence or absent_through_alias(call, node, release)
        if absence is not None and not is_excused_call(call, self.target):
            error = "NameError" if isinstance(node.func, cst.Name) else "AttributeError"
            message = _message(absence, absence.name, self.target, error)
            self.report(call.site.at(node.func), message, only_on=self.target)


class UnavailableAttribute(Rule):
    """For the attributes of results and checkpoints."""

    code = "RAY601"
    sides = Side.ANY
    covers_unknown_jobs = True

    def applies(self) -> bool:
        return is_checked(self.target) and any(
            call.name.endswith((".fit", "checkpoint", "Checkpoint", ".from_directory"))
            for call in self.run.calls()
        )

    def visit_Attribute(self, node: cst.Attribute) -> None:
        name, site = node.attr.value, self.step.site
        if name not in uncharted.ATTRIBUTES:
            return
        release = timeline.release_of(self.target)
        found = [absent_attribute(e, name, release) for e in options_of(self.value(node.value))]
        if found and found[0] and all(found) and not is_excused_read(site, name):
            self.report(site, _message(found[0], found[0].name, self.target), only_on=self.target)


def _message(absence: Absence, wanted: str, target: Target, error: str = "AttributeError") -> str:
    """`wanted` is the whole name that is written, of which the absent one is a leading part."""
    release, name = timeline.release_of(target), absence.name
    if migration.invention(name):
        owner, _, member = name.rpartition(".")
        guess = or_did_you_mean(member, timeline.words(owner, "has", release))
        return (
            f"no release of Ray has {name}, so this raises {error}; use a name that it has{guess}"
        )
    working = [each for each in timeline.releases() if not migration.absence(name, each)]
    is_too_new = bool(working) and not any(each.minor <= release.minor for each in working)
    needs_v2 = bool(working) and not release.v2 and all(each.v2 for each in working)
    longest_first = timeline.with_parents(wanted)[name.count(".") :][::-1]
    moved = (
        new
        for old in longest_first
        for new in migration.other_names(old, release)
        if old == wanted or not timeline.holds(new, "module", release)
    )
    if new_name := next(moved, None):
        remedy = f"use {new_name}"
        if new_name.startswith(migration.CHECKPOINT_CLASSES):
            remedy += ", which holds a folder and not a dict"
        elif new_name in migration.REPORTS:
            remedy += ", with the metrics in one dict"
    elif is_too_new or needs_v2:
        remedy = f"use {working[0]} or later{', with Train V2' if needs_v2 else ''}"
    else:
        advice = next(filter(None, map(instead_of, longest_first)), None)
        remedy = advice or _going_back(working, release)
    state = "is retired" if absence.raises else "does not exist"
    effect = "it raises DeprecationWarning" if absence.raises else f"this raises {error}"
    return f"{name} {state} on {ray_and_mode(target)}, so {effect}; {remedy}"


def _going_back(working: list[Release], release: Release) -> str:
    if Release(release.minor, v2=False) in working:
        return "do without it, or set RAY_TRAIN_V2_ENABLED=0 before Ray is imported"
    earlier = [each for each in working if each.minor < release.minor]
    return f"do without it, or pin {earlier[-1]}" if earlier else "do without it"
