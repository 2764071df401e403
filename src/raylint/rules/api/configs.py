"""Which of Ray's configs each trainer and Tuner is given, and which class it needs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from raylint.analysis.trace.runs import Job, Program
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Api, Obj, Value, options_of
from raylint.knowledge.migration import CONFIG_CLASSES, STRICT_V2_FROM

_CONFIGS = frozenset(
    f"ray.{library}.{name}" for library in ("train", "air", "tune") for name in CONFIG_CLASSES
)


class ConfigUse(NamedTuple):
    call: Call
    """The config's construction."""
    job: Job
    outer: Call | None
    """The RunConfig that it is nested in."""

    @property
    def class_name(self) -> str:
        return self.call.name.rpartition(".")[2]

    @property
    def right_class(self) -> str:
        return f"ray.{'tune' if self.job.is_tuning else 'train'}.{self.class_name}"

    @property
    def goes_with_outer(self) -> bool:
        """True inside a Train RunConfig that goes to a Tuner: the two are one mistake."""
        outer = self.outer
        return self.job.is_tuning and outer is not None and outer.name == "ray.train.RunConfig"

    @property
    def is_wrong(self) -> bool:
        is_trains = self.call.name.startswith("ray.train.")
        if not self.job.is_tuning:
            return not is_trains and self.job.target.v2_since(*STRICT_V2_FROM)
        # Until it had a class of its own, V2's CheckpointConfig was the one that Tune takes.
        since = (2, 52) if self.class_name == "CheckpointConfig" else (2, 41)
        return is_trains and self.job.target.v2_since(*since)


def configs_of(job: Job) -> Iterator[ConfigUse]:
    for keyword in ("run_config",) if job.is_tuning else ("scaling_config", "run_config"):
        for config, call in _constructions(job.argument(keyword)):
            yield ConfigUse(call, job, None)
            for nested in ("checkpoint_config", "failure_config"):
                given = config.slots.get(nested) or call.args.get(nested)
                yield from (ConfigUse(inner, job, call) for _, inner in _constructions(given))


def _constructions(value: Value | None) -> Iterator[tuple[Obj, Call]]:
    for option in options_of(value):
        call = option.made_by
        if type(option) is Obj and call and type(call.callee) is Api and call.name in _CONFIGS:
            yield option, call


def all_configs(program: Program) -> list[ConfigUse]:
    uses: list[ConfigUse] = []
    for run in program.all_runs():
        for job in run.jobs:
            with run.at(job):
                uses += configs_of(job)
    return uses
