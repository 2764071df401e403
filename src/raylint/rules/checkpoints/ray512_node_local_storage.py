"""A job that spans machines stores its checkpoints on each machine's own disk.

Each worker copies its checkpoint to the `storage_path`, which is `~/ray_results` unless it is
given. A home or temp folder is another folder on every machine. From Ray 2.7, the first report of a
checkpoint from another node fails with `Unable to set up cluster storage`. The same script works on
one machine.

## Bad

```python
import tempfile

from ray.train import Checkpoint, ScalingConfig, report
from ray.train.torch import TorchTrainer


def train_func():
    with tempfile.TemporaryDirectory() as folder:
        report({}, checkpoint=Checkpoint.from_directory(folder))


spread = ScalingConfig(num_workers=2, placement_strategy="STRICT_SPREAD")
TorchTrainer(train_func, scaling_config=spread).fit()
```

## Good

```python
import tempfile

from ray.train import Checkpoint, RunConfig, ScalingConfig, report
from ray.train.torch import TorchTrainer


def train_func():
    with tempfile.TemporaryDirectory() as folder:
        report({}, checkpoint=Checkpoint.from_directory(folder))


spread = ScalingConfig(num_workers=2, placement_strategy="STRICT_SPREAD")
shared = RunConfig(storage_path="s3://bucket/runs")
TorchTrainer(train_func, scaling_config=spread, run_config=shared).fit()
```

## Limits

It needs evidence of several machines: a RayJob or Anyscale job with worker nodes that runs the
script, a `ray://` address, or `STRICT_SPREAD`. Silent on a volume that the repository mounts,
beside a `storage_filesystem`, on reports with `NO_UPLOAD`, and where V1 or Tune is given
`RAY_STORAGE`. raylint cannot know that a home folder is on a network file system; if yours is,
suppress the finding.
"""

from collections.abc import Iterator
from typing import NamedTuple

from raylint.analysis.queries.configs import Config, configs_at, is_flat, launch_of, reporter_of
from raylint.analysis.queries.reports import reports_of, uploads_as
from raylint.analysis.trace.defaults import rests_on_a_default, with_defaults
from raylint.analysis.trace.logic import FALSE, Formula
from raylint.analysis.trace.members import class_member
from raylint.analysis.trace.runs import Job, Side
from raylint.analysis.trace.signatures import underlying_function
from raylint.analysis.trace.values import NONE, Class, Value, is_none
from raylint.knowledge.checkpoints import DEFAULT_STORAGE, SHARED_STORAGE_NEEDED_FROM
from raylint.rules.base import Rule, defaults_behind
from raylint.rules.checkpoints.machines import (
    Spread,
    has_default_storage,
    is_shared,
    node_local_text,
    spreads,
)
from raylint.rules.checkpoints.saving import checkpoint_sites


class _Storage(NamedTuple):
    config: Config
    value: Value
    folder: str | None
    """None if no path is given."""


class NodeLocalStorage(Rule):
    code = "RAY512"
    sides = Side.DRIVER | Side.TRAINABLE

    def check_launch(self, job: Job) -> None:
        if job.tuned_by is not None or not job.target.since(*SHARED_STORAGE_NEEDED_FROM):
            return
        trained = reporter_of(self.run, job)
        local = list(self._local_storages(job, trained)) if _saves(trained) else []
        for spread in spreads(self.program, self.run, trained) if local else ():
            for storage in local:
                if self._go_together(storage, spread) and self._is_unshared(job, storage):
                    self._report(storage, spread)
                    return

    def _local_storages(self, job: Job, trained: Job) -> Iterator[_Storage]:
        # A Tuner with no run config uses its trainer's.
        owner = trained if is_none(job.argument("run_config")) and not is_flat(job) else job
        for launch in launch_of(owner) if not is_flat(owner) else ():
            given = launch.setting(self.run, "run_config")
            absent = (path for path, each in given if is_none(each))
            yield from (_Storage(launch._replace(path=path), NONE, None) for path in absent)
        for config in configs_at(self.run, owner, "run_config"):
            config = config._replace(path=self._without(config, "storage_filesystem", "local_dir"))
            position = None if is_flat(owner) else 1
            for path, value in config.setting(self.run, "storage_path", position):
                filled = with_defaults(self.run.logic, value, path)
                folder = node_local_text(filled)
                if path != FALSE and (folder or is_none(filled)):
                    yield _Storage(config._replace(path=path), value, folder)

    def _without(self, config: Config, *names: str) -> Formula:
        cases = (case for name in names for case in config.setting(self.run, name))
        given = self.run.logic.any_of(path for path, each in cases if not is_none(each))
        return self.run.logic.without(config.path, given)

    def _go_together(self, storage: _Storage, spread: Spread) -> bool:
        """Whoever overrides one default to reach a cluster may well override the other."""
        logic = self.run.logic
        both = logic.both(storage.config.path, spread.path)
        is_overridable = bool(defaults_behind(storage.value))
        asked = both if is_overridable else logic.given(storage.config.path, spread.path)
        return both != FALSE and logic.by_default(asked) != FALSE

    def _is_unshared(self, job: Job, storage: _Storage) -> bool:
        if storage.folder is None and has_default_storage(self.program, job):
            return False
        return not is_shared(job, storage.folder or DEFAULT_STORAGE)

    def _report(self, storage: _Storage, spread: Spread) -> None:
        by_default = " by default" if rests_on_a_default(storage.value) else ""
        lost = "they" if storage.folder is None else "checkpoints"
        if storage.folder is None:
            problem = (
                f"with no storage_path{by_default}, checkpoints go to {DEFAULT_STORAGE}, which"
            )
        else:
            problem = f'storage_path is "{storage.folder}"{by_default}, which'
        self.report(
            storage.config.call.site,
            f"{problem} is another folder on each machine, so {lost} cannot be stored or found "
            "from another node; give RunConfig a storage_path that all nodes reach, such as "
            "s3://... or a shared volume",
            causes=[(spread.place, spread.label)],
            rests_on=[storage.value, spread.value],
        )


def _saves(job: Job) -> bool:
    trainable = underlying_function(job.function)
    if job.is_tuning and type(trainable) is Class:
        return class_member(trainable.lineage, "save_checkpoint") is not None
    if job.run is None:
        return False
    # Ray checks the storage only as it uploads to it.
    in_place = {each.site for each in reports_of(job.run) if uploads_as(each, "NO_UPLOAD")}
    return any(site not in in_place for site in checkpoint_sites(job.run))
