"""What a worker asks of Ray: its context, its device, checkpoints, and `report`."""

from __future__ import annotations

from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.ranks import worker_job
from raylint.analysis.outside.registry import models
from raylint.analysis.outside.results import new_object
from raylint.analysis.trace.paths import (
    closer_of,
    folder_of,
    temporary_directories,
)
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import REPORT, Call, Report
from raylint.analysis.trace.tags import Slot
from raylint.analysis.trace.values import MISSING, NONE, Device, Place, Value, is_none
from raylint.knowledge.checkpoints import CHECKPOINT_MAKERS
from raylint.knowledge.libraries.ray import GET_DEVICE, REPORT_CALL, V1_REPORT_CALLS


@models("ray.train.get_context")
def _context(m: Machine, call: Call) -> Value:
    return new_object(m, call)


@models(GET_DEVICE)
def _device(m: Machine, call: Call) -> Value:
    return Device(Place.WORKER, term=hash(GET_DEVICE), site=call.site, made_by=call)


@models(REPORT_CALL, V1_REPORT_CALLS)
def _report(m: Machine, call: Call) -> Value:
    _note_report(m, call)
    job = worker_job(m)
    if job is not None and (call.name == REPORT_CALL or not job.target.v2):
        m.sync(REPORT, "report()", call.site)
    return NONE


def _note_report(m: Machine, call: Call) -> None:
    if not m.is_recording or m.run.job is None:
        return
    checkpoint = m.present(call.args.get("checkpoint", 1) or NONE, lambda: NONE)
    deleted = []

    def note_deleted(option: Value) -> Value:
        for directory in temporary_directories(m.narrow(folder_of(option) or NONE)):
            if m.load(closer_of(directory), Slot.CLOSED) is not MISSING:
                deleted.append(directory)
        return NONE

    m.each(checkpoint, call.site, note_deleted)
    metrics = call.args.get("metrics", 0)
    is_trains = call.name == REPORT_CALL
    is_delivered = not m.run.job.target.v2 or is_trains == (m.run.side is Side.WORKER)
    m.record(
        Report(
            call.site,
            m.path,
            m.context,
            call,
            metrics,
            checkpoint,
            deleted,
            is_delivered,
        )
    )


@models(CHECKPOINT_MAKERS)
def _checkpoint(m: Machine, call: Call) -> Value:
    checkpoint = new_object(m, call)
    if is_none(call.args.get("filesystem", 1)) and call.args.first is not None:
        checkpoint.slots[Slot.FOLDER] = call.args.first
    return checkpoint
