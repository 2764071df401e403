"""Phrases that the messages of these rules share."""

from __future__ import annotations

from raylint.analysis.trace.runs import Job
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Api
from raylint.source.tree import dotted_name


def each_worker(job: Job) -> str:
    return f"each of {job.worker_count} workers" if job.worker_count else "each worker"


def written_callee(call: Call) -> str:
    """`prepare_model()`, under the last name that the user calls it by."""
    node = getattr(call.site.node, "func", None)
    written = call.frame.values.get(node) if node is not None else None
    # Such as `map`, which makes the call for the user.
    is_another = type(written) is Api and call.name not in ("", written.type_name)
    name = (None if is_another else dotted_name(node)) or call.name
    return f"{name.rpartition('.')[2]}()"
