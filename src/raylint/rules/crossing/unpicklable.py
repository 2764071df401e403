"""The things that cross to a job's workers and cannot be pickled."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from raylint.analysis.queries.order import steps_before
from raylint.analysis.trace.members import has_custom_pickling
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.runs import Capture, Job, Run
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import Slot
from raylint.analysis.trace.values import Const, Function, Obj, Seq, Value, fixed, options_of
from raylint.knowledge import pickling
from raylint.knowledge.known import KNOWN
from raylint.source.parsing import Site


class Unpicklable(NamedTuple):
    site: Site
    what: str
    """In words that follow "it is"."""
    capture: Capture


def unpicklable_captures(driver: Run, job: Job) -> Iterator[Unpicklable]:
    for capture in job.captures:
        value = capture.value
        what = _description(value)
        if what is None or value.site is None or not _is_really_held(capture):
            continue
        if not driver.calls(*pickling.CUSTOM_SERIALIZERS) and not _is_closed(driver, job, value):
            yield Unpicklable(value.site, what, capture)


def _description(value: Value) -> str | None:
    call = value.made_by
    if value.type_name == "generator":
        return "a generator"
    if type(value) is Function and value.is_scripted:
        return "a TorchScript function"
    if call is None or (type(value) is Obj and has_custom_pickling(value)):
        return None
    if call.method in pickling.MODULE_GENERATORS and type(call.receiver) is Obj:
        return "a generator" if call.receiver.is_module else None
    if _opens_for_writing(call):
        return "a file open for writing"
    return pickling.UNPICKLABLE.get(value.type_name.removesuffix("()"))


def _opens_for_writing(call: Call) -> bool:
    if call.name in pickling.WRITING_FILES:
        mode = call.args.get("mode", 0) or Const("w+b")
    elif call.name in pickling.FILE_OPENERS:
        mode = call.args.get("mode", pickling.FILE_OPENERS[call.name]) or Const("r")
    else:
        return False
    modes = [fixed(each) for each in options_of(mode)]
    return all(type(each) is str and pickling.is_unpicklable_mode(each) for each in modes)


def _is_really_held(capture: Capture) -> bool:
    """A library may leave an attribute out of its pickle, and uses up a generator it is given."""
    objects = [holder for holder in capture.holders if type(holder) is Obj]
    bases = (base for each in objects if each.cls is not None for base in each.cls.outside_bases)
    if not all(base.startswith(tuple(KNOWN.plainly_pickled_prefixes)) for base in bases):
        return False
    owner = next((each for each in reversed(capture.holders) if type(each) is not Seq), None)
    if type(owner) is not Obj or owner.type_name == "argparse.Namespace()":
        return True
    is_layer = Slot.PARTS in owner.slots and capture.value in history(owner.slots[Slot.PARTS])
    return owner.cls is not None and owner.cls.record != "pydantic" and not is_layer


def _is_closed(driver: Run, job: Job, value: Value) -> bool:
    """Whether it is a SummaryWriter that was closed before the job began."""
    if value.type_name.removesuffix("()") not in pickling.SUMMARY_WRITERS or job.call is None:
        return False
    before = steps_before(driver, job)
    was_managed = any(value in step.context.managers for step in before)
    if was_managed and value not in job.call.context.managers:
        return True
    return any(type(s) is Call and s.receiver is value and s.method == "close" for s in before)
