"""`--show-jobs`: what was understood of each job, and what was not."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any

from raylint.output.terminal import BOLD, DIM, YELLOW, Terminal
from raylint.output.text import counted, line_location, printable, shown_path

_MOST_ROWS_OF_A_LIST = 12
_LABEL_WIDTH = 17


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


def render(jobs: Sequence[dict[str, Any]], terminal: Terminal) -> str:
    return "".join("\n".join(_job(job, terminal)) + "\n\n" for job in jobs)


def summary(jobs: Sequence[dict[str, Any]]) -> str:
    if not jobs:
        return "No Ray Train or Tune job was found."
    partly = sum(bool(job["not_followed"]) for job in jobs)
    extent = f"{partly:,} not followed in full" if partly else "followed in full"
    return f"{counted(len(jobs), 'job')}, {extent}."


def _job(job: dict[str, Any], terminal: Terminal) -> Iterator[str]:
    yield f"{terminal.paint(_place(job) + ':', BOLD)} {printable(job['trainer'])}"
    for label, values in _rows(job).items():
        style = YELLOW if label == "not followed" and job["not_followed"] else DIM
        if (hidden := len(values) - _MOST_ROWS_OF_A_LIST) > 1:
            values = [*values[:-hidden], f"and {hidden} more, which --output-format json lists"]
        for index, value in enumerate(values):
            lead = terminal.paint(f"{'' if index else '  ' + label:<{_LABEL_WIDTH}}", style)
            yield from terminal.wrap(printable(value), lead, " " * (_LABEL_WIDTH + 2))


def _rows(job: dict[str, Any]) -> dict[str, list[str]]:
    def listed(items: list[dict[str, Any]], key: str) -> list[str]:
        return [f"{each[key]} ({_place(each, beside=job)})" for each in items]

    certainty = "stated" if job["ray_version_is_stated"] else "assumed"
    is_known = job["train_function"] is not None and not job["tunes"]
    return {
        "launched from": [_place(job["launched_from"])] if job["launched_from"] else [],
        "tunes": [f"the trainer at {_place(job['tunes'], beside=job)}"] if job["tunes"] else [],
        "function": [_function(job)],
        "workers": _setting(job["workers"]),
        "GPUs a worker": _setting(job["gpus_per_worker"]),
        "Ray": [
            f"{job['ray_version']}, Train {job['train_api'].upper()} "
            f"({certainty}: {job['ray_version_origin']})"
        ],
        "captured": [", ".join(job["captured"]) or "nothing"] if is_known else [],
        "sync points": listed(job["sync_points"], "call"),
        "not followed": listed(job["not_followed"], "reason") or ["nothing"],
    }


def _function(job: dict[str, Any]) -> str:
    if job["train_function"] is not None:
        return f"{job['train_function']} ({_place(job['train_function_location'], beside=job)})"
    return "not known" if job["has_train_function"] else "none of the project's own"


def _place(place: dict[str, Any], beside: dict[str, Any] | None = None) -> str:
    path, cell, row = place["filename"], place["cell"], place["row"]
    if beside is None or beside["filename"] != path:
        return line_location(path, cell, row)
    return f"line {row}" if cell is None else f"cell {cell}, line {row}"


def _setting(setting: dict[str, Any] | None) -> list[str]:
    if setting is None or setting["value"] is None:
        return ["not known"] if setting else []
    return [f"{setting['value']:g}" + (" by default" if setting["source"] == "default" else "")]
