"""Phrases that the messages of these rules share."""

from __future__ import annotations

from raylint.analysis.trace.runs import Job
from raylint.analysis.trace.steps import Call
from raylint.source.tree import dotted_name


def each_worker(job: Job) -> str:
    return f"each of {job.worker_count} workers" if job.worker_count else "each worker"


def written_callee(call: Call) -> str:
    """`prepare_model()`, under the last name that the user calls it by."""
    name = dotted_name(getattr(call.site.node, "func", None)) or call.name
    return f"{name.rpartition('.')[2]}()"
