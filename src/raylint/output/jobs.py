"""`--show-jobs`: what was understood of each job, and what was not."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from raylint.output.text import printable, shown_path


def render_json(jobs: Sequence[dict[str, Any]]) -> str:
    return json.dumps([_with_shown_paths(job) for job in jobs], indent=2) + "\n"


def _with_shown_paths(value: Any) -> Any:
    if isinstance(value, list):
        return [_with_shown_paths(item) for item in value]
    if isinstance(value, dict):
        return {
            k: shown_path(v) if k == "filename" else _with_shown_paths(v) for k, v in value.items()
        }
    return value


def render(jobs: Sequence[dict[str, Any]]) -> str:
    return "".join(map(_job, jobs))


def _job(job: dict[str, Any]) -> str:
    function = job["train_function"]
    certainty = "stated" if job["ray_version_is_stated"] else "assumed"
    rows = {
        "function": [
            f"{function} ({_place(job['train_function_location'])})" if function else "not known"
        ],
        "workers": _setting(job["workers"]),
        "GPUs a worker": _setting(job["gpus_per_worker"]),
        "Ray": [
            f"{job['ray_version']}, Train {job['train_api'].upper()} "
            f"({certainty}: {job['ray_version_origin']})"
        ],
        "captured": [", ".join(job["captured"]) or "nothing"],
        "sync points": [f"{_place(each)}  {each['call']}" for each in job["sync_points"]],
        "not followed": [f"{_place(e)}  {e['reason']}" for e in job["not_followed"]] or ["nothing"],
    }
    lines = [f"{_place(job)}: {job['trainer']}"]
    for label, values in rows.items():
        lines += (f"  {'' if index else label:<15}{value}" for index, value in enumerate(values))
    return "\n".join(map(printable, lines)) + "\n\n"


def _place(place: dict[str, Any]) -> str:
    cell = "" if place["cell"] is None else f"cell {place['cell']}:"
    return f"{shown_path(place['filename'])}:{cell}{place['row']}"


def _setting(setting: dict[str, Any] | None) -> list[str]:
    if setting is None or setting["value"] is None:
        return ["not known"] if setting else []
    return [f"{setting['value']:g}" + (" by default" if setting["source"] == "default" else "")]
