"""What the timeline does not cover, read by hand from the wheels of Ray 2.3 and later.

That is the attributes of results and checkpoints, and the Ray Data calls that feed a job. Releases
are written as in `timeline.txt`.
"""

from __future__ import annotations

import re

from raylint.knowledge import ray_data, timeline
from raylint.knowledge.library import members, under
from raylint.knowledge.timeline import Absence, Fact, Release

DATASET, ITERATOR = "ray.data.Dataset", "ray.data.DataIterator"
RESULT, TRIAL_RESULT = "ray.train.Result", "ray.tune.Result"

_PRESENT = {
    f"{RESULT}.path": "2.4-",
    f"{RESULT}.get_best_checkpoint": "2.6-",
    f"{RESULT}.filesystem": "2.7-",
    f"{RESULT}.return_value": "/2.56-",
    **dict.fromkeys(members((RESULT, TRIAL_RESULT), "log_dir"), "-2.6"),
    "ray.train.Checkpoint.uri": "-2.6",
    **dict.fromkeys(
        under(DATASET, "fully_executed is_fully_executed lazy dataset_format default_batch_format"),
        "-2.7",
    ),
    **dict.fromkeys(under(DATASET, "repeat window") | {f"{ITERATOR}.iter_epochs"}, "-2.9"),
    f"{ITERATOR}.materialize": "2.10-",
    f"{DATASET}.to_torch": "-2.49",
    "ray.data.range_table": "-2.7",
    "ray.data.DatasetPipeline": "-2.9",
    "ray.data.set_progress_bars": "-2.38",
    "ray.data.read_parquet_bulk": "-2.52",
    "ray.data.preprocessors.BatchMapper": "-2.24",
}
_RAISING = {
    f"{RESULT}.config": "/2.43-",
    **dict.fromkeys(under(DATASET, "repeat window") | {f"{ITERATOR}.iter_epochs"}, "2.8-2.9"),
    "ray.data.preprocessors.BatchMapper": "2.10-2.24",
}
ATTRIBUTES = frozenset({"path", "filesystem", "return_value", "log_dir", "config", "uri"})
"""Those of the names above that are read, and not called."""

_BATCHES = members((DATASET, ITERATOR), "iter_batches iter_torch_batches iter_tf_batches to_tf")
_ROWS = members((DATASET, ITERATOR), "iter_rows")
_TAKEN = {
    **{(name, "prefetch_blocks"): "-2.9" for name in _BATCHES},
    **{(name, "prefetch_blocks"): "-2.39" for name in _ROWS},
    **{(name, "prefetch_batches"): "2.10-2.39" for name in _ROWS},
}

_A_TRIAL_RESULT = re.compile(r"ray\.tune\.Tuner\(\)\.fit\(\)\.get_best_result\(\)")


def _within(releases: str, release: Release) -> bool:
    return Fact("", releases, ()).holds_in(release)


def class_of(type_name: str) -> str | None:
    """The class in these tables of a value with this type name."""
    if type_name in (f"{RESULT}()", f"{DATASET}()", f"{ITERATOR}()"):
        return type_name.removesuffix("()")
    if type_name == ray_data.ITERATOR:
        return ITERATOR
    return TRIAL_RESULT if _A_TRIAL_RESULT.fullmatch(type_name) else None


def absence(dotted: str, release: Release) -> Absence | None:
    for name in timeline.with_parents(dotted):
        if name in _PRESENT and not _within(_PRESENT[name], release):
            return Absence(name, raises=False, at_import=True)
        if name in _RAISING and _within(_RAISING[name], release):
            return Absence(name, raises=True, at_import=False)
    return None


def lacks_keyword(name: str, keyword: str, release: Release) -> bool:
    return (name, keyword) in _TAKEN and not _within(_TAKEN[name, keyword], release)
