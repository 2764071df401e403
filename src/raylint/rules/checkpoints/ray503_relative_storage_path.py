"""A `RunConfig`'s `storage_path` is relative.

Ray reads `storage_path` as a URI or an absolute path. A relative one makes `fit()` fail with
`URI has empty scheme`, in Train and in Tune.

## Bad

```python
from ray.train import RunConfig
from ray.train.torch import TorchTrainer


def train_func():
    print("training")


TorchTrainer(train_func, run_config=RunConfig(storage_path="./results")).fit()
```

## Good

```python
import os

from ray.train import RunConfig
from ray.train.torch import TorchTrainer


def train_func():
    print("training")


TorchTrainer(train_func, run_config=RunConfig(storage_path=os.path.abspath("./results"))).fit()
```

## Fix

Safe: wraps a fixed value in `os.path.abspath`. On several nodes the folder must also be on a file
system that they share.

## Limits

Silent on a path that starts with `~`, beside a `storage_filesystem`, and before Ray 2.7. A path
from an option, a variable or a config file is judged by its default. It has no fix, since `abspath`
would spoil a URI that is given at run time.
"""

import posixpath
from functools import partial

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.trace.defaults import default_option, with_defaults
from raylint.analysis.trace.logic import FALSE, TRUE, Formula
from raylint.analysis.trace.paths import known_text
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import NONE, Obj, Value, is_none, options_of
from raylint.findings import Fix
from raylint.fixing.editor import Editor
from raylint.fixing.imports import name_for
from raylint.fixing.plan import CannotFix
from raylint.knowledge.checkpoints import RUN_CONFIGS, STORAGE_PATH_IS_URI_FROM, WORKING
from raylint.knowledge.libraries.ray import TUNE_RUN
from raylint.rules.base import Rule
from raylint.rules.checkpoints.folders import relative_text, spelling
from raylint.source.parsing import Site

_GIVEN_AT_RUN_TIME = "abspath() would spoil a URI that is given at run time"
_OUTCOME = 'so fit() fails with "URI has empty scheme"'


class RelativeStoragePath(Rule):
    code = "RAY503"
    sides = Side.DRIVER | Side.TRAINABLE

    def applies(self) -> bool:
        return self.target.since(*STORAGE_PATH_IS_URI_FROM)

    def on_call(self, call: Call) -> None:
        if call.name == TUNE_RUN:
            self._check(call)
        if call.name not in RUN_CONFIGS:
            return
        # It can be mended until it is used: at a job's launch or, failing that, by the run's end.
        given = ((job, options_of(job.argument("run_config"))) for job in self.run.jobs)
        launches = [job.time for job, configs in given if call.result in configs]
        for time in launches or [self.run.ended]:
            with self.run.timeline.at(time):
                self._check(call)

    def _check(self, config: Call) -> None:
        assigned = config.result.slots if type(config.result) is Obj else {}
        position = _position_in(config)
        storage = assigned.get("storage_path") or config.args.get("storage_path", position)
        filesystem = config.args.by_default("storage_filesystem", position and position + 1)
        filesystems = cases_of(self.run, filesystem or NONE, config.path)
        is_local = self.run.logic.any_of(path for path, each in filesystems if is_none(each))
        paths = [each for _, each in cases_of(self.run, storage, is_local)]
        relative = next(
            (each for each in paths if relative_text(each) and not _is_mended(each, paths)), None
        )
        if relative is None and storage is not None and "storage_filesystem" not in assigned:
            self._check_default(config, storage, is_local)
            return
        if relative is None or "storage_filesystem" in assigned:
            self.leave_alone(config.site)
            return
        # A variable such as $HOME was meant to be expanded, not to become a folder's name.
        is_fixed = is_local == config.path and all(
            relative_text(each) and "$" not in (known_text(each) or "$") for each in paths
        )
        obstacle = ""
        if "storage_path" in assigned:
            obstacle = "the path is assigned after the config is built"
        elif not is_fixed:
            obstacle = "abspath() would spoil a URI, a variable or a path on another file system"
        self.report(
            config.site,
            f'storage_path "{relative_text(relative)}" is relative, {_OUTCOME}; '
            "pass it through os.path.abspath(), or on several machines give a URI or a "
            "shared folder",
            causes=[(_given_elsewhere(config, relative.site), "the path comes from here")],
            fix=partial(_make_absolute, config=config, obstacle=obstacle),
        )

    def _check_default(self, config: Call, storage: Value, is_local: Formula) -> None:
        self.leave_alone(config.site)
        logic = self.run.logic
        chosen = default_option(logic, storage, config.path)
        text = relative_text(with_defaults(logic, chosen, config.path))
        is_reached = logic.by_default(config.path) != FALSE
        if text and is_reached and logic.by_default(logic.given(is_local, config.path)) == TRUE:
            self.report(
                config.site,
                f'storage_path is "{text}" by default, which is relative, {_OUTCOME}; '
                "make the default an absolute path or a URI",
                fix=partial(_make_absolute, config=config, obstacle=_GIVEN_AT_RUN_TIME),
                rests_on=[chosen],
            )


def _position_in(config: Call) -> int | None:
    return None if config.name == TUNE_RUN else 1


def _is_mended(relative: Value, options: list[Value]) -> bool:
    """Whether it is made absolute under a test that was not followed."""
    resolved = f"{WORKING}/{relative_text(relative)}"
    return any(
        relative_text(each) is None and spelling(each) == posixpath.normpath(resolved)
        for each in options
    )


def _given_elsewhere(config: Call, origin: Site | None) -> Site | None:
    return origin if origin is not None and origin.statement != config.site.statement else None


def _make_absolute(editor: Editor, config: Call, obstacle: str) -> Fix:
    if obstacle:
        raise CannotFix(obstacle)
    argument = config.argument_node("storage_path", _position_in(config))
    if argument is None:
        raise CannotFix("the path is not written in this call")
    editor.wrap(argument.value, f"{name_for(editor, 'os.path.abspath', argument)}(", ")")
    return editor.safe("make the path absolute")
