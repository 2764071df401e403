"""The project's modules that a worker imports afresh."""

from __future__ import annotations

from collections.abc import Iterable

from raylint.analysis.trace.runs import Job, Program, Run, once_per_run, with_jobs
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.surroundings import TopLevel
from raylint.analysis.trace.values import Class, Function, Imported, Module, Value, options_of


def is_sent_by_name(value: Value) -> bool:
    """For a function or class of an imported module. Any other is pickled with its globals."""
    is_lambda = type(value) is Function and value.name == "<lambda>"
    return isinstance(value, Function | Class) and value.scope.parent is None and not is_lambda


def _module_of(value: Value) -> str | None:
    if isinstance(value, Function | Class):
        return value.scope.file.path if is_sent_by_name(value) else None
    module = value.module if type(value) is Imported else value
    return module.location.path if type(module) is Module else None


@once_per_run
def imported_by(run: Run) -> list[TopLevel]:
    """To unpickle its function and config, by its own `import`s, and by theirs in turn."""
    if run.job is None:
        return []
    known = run.job.surroundings.top_levels
    values = [capture.value for capture in run.job.captures]
    values += (each.value for each in run.executions if type(each.value) is Module)
    values += (each for frame in run.frames for each in _imports_in(frame.scope.slots.values()))
    found: dict[TopLevel, None] = {}
    for value in values:
        top_level = known.get(_module_of(value) or "")
        if top_level is not None and top_level not in found:
            found[top_level] = None
            values += _imports_in(top_level.scope.slots.values())
    return list(found)


def _imports_in(values: Iterable[Value]) -> list[Value]:
    return [each for v in values for each in options_of(v) if isinstance(each, Module | Imported)]


def calls_in_process(run: Run) -> list[Call]:
    """Those that a worker makes as it imports, and then its own."""
    return [*(call for each in imported_by(run) for call in each.calls), *run.calls()]


def receiver_of(job: Job) -> str:
    return "trial" if job.is_tuning else "worker"


def calls_around(program: Program, job: Job) -> list[Call]:
    """Those of the driver, of a trial that builds the job, and of the modules as they load."""
    launching = (run for run in program.all_runs() if run.jobs or run.transforms)
    starts = (run for run in launching if any(job in each.jobs for each in with_jobs(run)))
    on_import = (call for each in job.surroundings.top_levels.values() for call in each.calls)
    return [*on_import, *(call for run in starts for call in run.calls())]


def imports_for_itself(run: Run) -> bool:
    """Whether it imports one of the project's modules once its function has begun."""
    return any(_imports_in(frame.scope.slots.values()) for frame in run.frames)
