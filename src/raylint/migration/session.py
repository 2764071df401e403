"""Points the calls of `ray.air.session` and its kin at Train or Tune, whichever runs them."""

from __future__ import annotations

import re

import libcst as cst

from raylint.analysis.syntax.lexical import Use
from raylint.analysis.trace.runs import Side
from raylint.fixing.plan import CannotFix
from raylint.knowledge.migration import CONTEXT_METHODS, SESSION, SESSION_FUNCTIONS, TRIAL_METHODS
from raylint.migration import examples
from raylint.migration.job import OldJob
from raylint.migration.settings import may_store_remotely
from raylint.migration.source import Source

_CALL = re.compile(r"(ray\.(?:air\.session|train\.session|train|tune))\.(\w+)")
_BEFORE_THE_SESSION = {name: f"get_{name}" for name in ("world_rank", "local_rank", "world_size")}
_CONTEXT = "get_context"
_EITHER_SIDE = ("report", "get_checkpoint", _CONTEXT, *TRIAL_METHODS)
_WORKERS_ONLY = {*SESSION_FUNCTIONS, *CONTEXT_METHODS} - set(_EITHER_SIDE)


def migrate_session(job: OldJob) -> None:
    for source in job.sources:
        for use in source.uses:
            if use.dotted == SESSION:
                reason = "`session` is handed on as a value, so its calls cannot be found"
                job.block(source, use.chain, reason, examples.SESSION_AS_A_VALUE)
            elif found := _CALL.fullmatch(use.dotted):
                name = _BEFORE_THE_SESSION.get(found[2], found[2])
                if name in _EITHER_SIDE or name in _WORKERS_ONLY:
                    _migrate_call(job, source, use, name)
    for source, member in job.members(*TRIAL_METHODS):
        made = (each.type_name for each in job.evidence.origins(member.value))
        call = source.names.call_of(member)
        if call is None or "ray.train.get_context()" not in made:
            continue
        if _side_of(job, call, member.attr.value) == {Side.WORKER}:
            with job.or_block(source, member, examples.TRIAL_ACCESSOR):
                _ask_the_workers_context(job, source, call, member.attr.value)


def _migrate_call(job: OldJob, source: Source, use: Use, name: str) -> None:
    call = source.names.call_of(use.chain)
    sides = _side_of(job, call or use.chain, name)
    is_current = use.dotted in (f"ray.train.{name}", f"ray.tune.{name}") and name in (
        *SESSION_FUNCTIONS,
        _CONTEXT,
    )
    if len(sides) != 1 or Side.DRIVER in sides:
        if sides or not is_current:
            job.block(source, use.chain, _why_no_side(sides, name), examples.TWO_SIDES)
        return
    library = "ray.train" if Side.WORKER in sides else "ray.tune"
    if library == "ray.tune" and name in _WORKERS_ONLY:
        reason = f"a Tune trial calls {name}(), which only Train's workers have"
        job.block(source, use.chain, reason, examples.TWO_SIDES)
    elif name in (*SESSION_FUNCTIONS, _CONTEXT):
        if use.dotted != f"{library}.{name}":
            source.rename(use, use.dotted, f"{library}.{name}")
        if library == "ray.tune" and call is not None and name == "report":
            _name_the_checkpoint(source, call)
    elif call is None:
        reason = f"{name} is handed on as a value, and now needs a context first"
        job.block(source, use.chain, reason, examples.SESSION_AS_A_VALUE)
    elif library == "ray.train" and name in TRIAL_METHODS:
        with job.or_block(source, use.chain, examples.TRIAL_ACCESSOR):
            _ask_the_workers_context(job, source, call, name, use)
    else:
        source.rename(use, use.dotted, f"{library}.{_CONTEXT}", f"().{name}")


def _name_the_checkpoint(source: Source, report: cst.Call) -> None:
    """Tune takes it by keyword only."""
    if len(report.args) > 1 and not any(each.keyword or each.star for each in report.args[:2]):
        source.wrap(report.args[1].value, "checkpoint=", "")


def _side_of(job: OldJob, call: cst.CSTNode, name: str) -> set[Side]:
    """For a call that no run came to, the one side that the job has."""
    evidence = job.evidence
    sides = {
        run.side
        for run, each in evidence.runs_of(call)
        if not (run.side is Side.DRIVER and each.context.handles("RuntimeError"))
    }
    if sides:
        return sides
    trainers = {each.trainer for each in evidence.trainers}
    has_trials = any(each.run and each.run.frames for each in evidence.tuners)
    if name in _WORKERS_ONLY or (trainers and not has_trials):
        return {Side.WORKER}
    return {Side.TRAINABLE} if evidence.tuners and not trainers else set()


def _why_no_side(sides: set[Side], name: str) -> str:
    if Side.DRIVER in sides:
        return f"the driver also calls {name}(), which now raises outside a worker or trial"
    if sides:
        return f"both a worker and a Tune trial call {name}(), and each now has its own"
    return f"no job was seen to call {name}(), so it may be a worker's or a Tune trial's"


def _ask_the_workers_context(
    job: OldJob, source: Source, call: cst.Call, name: str, use: Use | None = None
) -> None:
    """A V2 run is what a trial was: it has the trial's name and folder."""
    jobs = [run.job for run, _ in job.evidence.runs_of(call) if run.job] or job.evidence.trainers
    tuned = {each.tuned_by is not None for each in jobs}
    question = f"{name}()"
    if name == "get_trial_name":
        question = "get_experiment_name()"
    elif name == "get_trial_dir":
        if may_store_remotely(job):
            raise CannotFix("a run that is stored remotely no longer has a folder on each worker")
        question = "get_storage().experiment_fs_path"
    elif name == "get_experiment_name" and True in tuned:
        if False in tuned:
            raise CannotFix("under a Tuner this is now the trial's name, and not the experiment's")
        question = "get_storage().storage_fs_path"
        source.wrap(call, source.spelled("<os.path.basename>(", call), ")")
    elif name not in ("get_experiment_name", "get_storage"):
        raise CannotFix(f"a Train V2 worker has nothing in place of {name}()")
    if use is not None:
        source.spelling.retire(use.name)
        source.replace(call, source.spelled(f"<ray.train.{_CONTEXT}>().{question}", call))
    elif isinstance(call.func, cst.Attribute):
        start = source.file.extent(call.func.attr)[0]
        source.replace_text(start, source.file.extent(call)[1], question)
