"""Environment variables: which the driver sets, and which of those reach a worker."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from raylint.analysis.queries.order import steps_before
from raylint.analysis.queries.unseen import may_hide
from raylint.analysis.trace.logic import FALSE
from raylint.analysis.trace.runs import Job, Run, Side, with_jobs
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import (
    REST,
    Dict,
    Unknown,
    Value,
    fixed,
    is_none,
    made_by,
    options_of,
)
from raylint.knowledge import processes as known
from raylint.knowledge.known import KNOWN
from raylint.rules.crossing.worker_imports import calls_in_process


class Setting(NamedTuple):
    call: Call
    name: str | None
    """None if it may be any."""
    value: Value


def settings_in(calls: Iterable[Call]) -> Iterator[Setting]:
    for call in calls:
        if call.name in known.VARIABLE_SETTERS:
            yield Setting(call, fixed(call.args.first), call.args.get("value", 1) or Unknown())
        elif call.name == known.VARIABLE_UPDATE:
            yield from (Setting(call, *entry) for entry in call.args.keywords.items())
            for source in filter(None, (*call.args.positional, call.args.more_keywords)):
                yield from (Setting(call, *entry) for entry in _entries(source))
        elif "dotenv" in call.name:
            yield Setting(call, None, Unknown())


def _entries(table: Value | None) -> Iterator[tuple[str | None, Value]]:
    for option in options_of(table):
        if type(option) is Dict:
            yield from ((None if k is REST else str(k), v) for k, v in option.slots.items())
        elif not is_none(option):
            yield None, Unknown()


def runtime_env_entries(calls: Iterable[Call], key: str) -> Iterator[Value]:
    """What each `runtime_env` that Ray is given holds under the key; unknown if it may be there."""
    for call in (each for each in calls if each.name.startswith("ray.")):
        given = [call.args.keywords.get(keyword) for keyword in known.RUNTIME_ENV_KEYWORDS]
        given.append(call.args.more_keywords if call.name == known.INIT else None)
        for option in (each for value in given for each in options_of(value)):
            if making := made_by(option, "ray.runtime_env.RuntimeEnv"):
                yield from options_of(making.args.get(key))
            else:
                yield from (value for name, value in _entries(option) if name in (key, None))


def may_be_in_runtime_env(calls: Iterable[Call], name: str) -> bool:
    tables = runtime_env_entries(calls, "env_vars")
    return any(key in (name, None) for table in tables for key, _ in _entries(table))


class LateVariable(NamedTuple):
    name: str
    setting: Call
    read: Call
    start: Call | None
    """What started Ray or joined it; None in a trial, where it has long been running."""


def late_variables(run: Run, job: Job, drivers: list[Call]) -> Iterator[LateVariable]:
    """`drivers` are the calls of all the processes that lead to the job."""
    worker = job.run
    calls = [step for step in steps_before(run, job) if type(step) is Call]
    start = _start_of_ray(calls)
    if worker is None or (start is None and run.side is Side.DRIVER):
        return
    settings = [
        each for each in settings_in(calls) if run.logic.possible(each.call.path, worker.base)
    ]
    is_local = start is not None and not _joins_a_cluster(start)
    early = [each for each in settings if start and is_local and each.call.time < start.time]
    inherited = {each.name: each.value.term for each in early}
    last = {each.name: each for each in settings}
    late = {
        name: each.call
        for name, each in last.items()
        if name and inherited.get(name) != each.value.term
        if name not in inherited or not each.call.name.endswith("setdefault")
    }
    workers = list(with_jobs(worker))
    if (
        not late
        or None in inherited
        or any(may_hide(each, "environ|putenv|dotenv") for each in workers)
    ):
        return
    own_calls = [call for each in workers for call in calls_in_process(each)]
    own = {each.name for each in settings_in(own_calls)}
    for name, setting in late.items():
        is_given = name in own or None in own or may_be_in_runtime_env(drivers, name)
        is_forwarded = job.is_tuning and name in known.FORWARDED_TO_TRIALS
        if is_given or is_forwarded or name.startswith(known.SET_BY_RAY):
            continue
        read = _first_read(own_calls, name, setting)
        if re.fullmatch(known.READ_BY_NCCL, name) and job.is_torchs and job.has_several_workers:
            read = read or (
                job.call if fixed(job.use_gpu) and is_none(job.argument("torch_config")) else None
            )
        if read and not _is_set_elsewhere(job, name) and _is_needed(run, setting):
            yield LateVariable(name, setting, read, start)


def _start_of_ray(calls: list[Call]) -> Call | None:
    """A second `ray.init` changes nothing, unless Ray was shut down."""
    start = None
    for call in calls:
        if call.name == known.SHUTDOWN:
            start = None
        elif call.name == known.INIT:
            start = start or call
    return start


def _joins_a_cluster(start: Call) -> bool:
    """Then no process of Ray's is the driver's child."""
    address = fixed(start.args.get("address", 0))
    return type(address) is str and address not in ("", "local")


def _first_read(calls: list[Call], name: str, setting: Call) -> Call | None:
    values = {each.value.term for each in settings_in([setting]) if each.name == name}
    for call in calls:
        if call.name in known.VARIABLE_GETTERS and fixed(call.args.first) == name:
            fallback = call.args.get("default", 1)
            if fallback is None or fallback.term not in values:
                return call
    pattern = KNOWN.variable_readers.get(name)
    if pattern is None or _passes_it_on(calls):
        return None
    return next((call for call in calls if re.fullmatch(pattern, call.name)), None)


def _passes_it_on(calls: list[Call]) -> bool:
    """Whether the worker tells a library by an argument what it would else read in a variable."""
    return any(
        call.name.endswith(known.CONFIGURING_CALLS)
        or not known.CONFIGURING_KEYWORDS.isdisjoint(call.args.keywords)
        for call in calls
    )


def _is_set_elsewhere(job: Job, name: str) -> bool:
    quoted = rf"""["']{re.escape(name)}["']"""
    around = job.surroundings
    is_on_import = around.imports_mention(
        rf"(?m)^(?:os\.)?(?:environ(?:\[{quoted}\]\s*=|\.setdefault\({quoted})|load_dotenv)"
    )
    return is_on_import or around.is_set_at_launch(name)


def _is_needed(run: Run, setting: Call) -> bool:
    return run.logic.barring_errors(setting.path) != FALSE
