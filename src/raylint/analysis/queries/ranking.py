"""The metrics by which a job's configs rank its checkpoints and trials."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.trace.defaults import is_stated
from raylint.analysis.trace.runs import Job, Run
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Obj, Value, default_of, exact_items, fixed

_SCORE = "checkpoint_score_attribute"


class WantedMetric(NamedTuple):
    config: Call
    keyword: str
    key: str
    value: Value

    @property
    def written(self) -> str:
        return f'{self.keyword} "{self.key}"{"" if fixed(self.value) else " (the default)"}'


def wanted_metrics(run: Run, job: Job) -> Iterator[WantedMetric]:
    """The keys by which the job's checkpoints are ranked, and its trials compared."""

    def setting(config: Call, name: str) -> list[Value]:
        changed = config.result.slots.get(name) if type(config.result) is Obj else None
        given = changed or config.args.get(name, 1 if name == _SCORE else None)
        return [each for _, each in cases_of(run, given, job.path)]

    def configs(outer: list[Call], *names: str) -> list[Call]:
        values = (value for config in outer for name in names for value in setting(config, name))
        return [v.made_by for v in values if v.made_by and v.made_by.name.startswith("ray.")]

    def keys(among: list[Call], keyword: str) -> Iterator[WantedMetric]:
        for config in among:
            for value in setting(config, keyword):
                for item in exact_items(value) or [value]:
                    if type(key := fixed(default_of(item))) is str and is_stated(item):
                        yield WantedMetric(config, keyword, key, item)

    launch = [job.call] if job.call is not None else []
    keeping = configs([*launch, *configs(launch, "run_config")], "checkpoint_config")
    yield from keys(keeping, _SCORE)
    if job.is_tuning:
        tuning = [*launch, *configs(launch, "tune_config")]
        yield from keys([*tuning, *configs(tuning, "scheduler", "search_alg")], "metric")
