"""What was understood of a job, as plain data for `--show-jobs`."""

from __future__ import annotations

from typing import Any

from raylint.analysis.outside.registry import CALLS
from raylint.analysis.trace.devices import device_of
from raylint.analysis.trace.runs import Capture, Job, Run
from raylint.analysis.trace.signatures import underlying_function
from raylint.analysis.trace.steps import UNFOLLOWED, Call, Sync
from raylint.analysis.trace.values import (
    Class,
    Const,
    Dict,
    Function,
    Obj,
    Place,
    Unknown,
    Value,
    default_of,
    fixed,
    is_none,
    made_by,
    options_of,
)
from raylint.knowledge.known import FRAMEWORKS, KNOWN, TRAINER_NAMES, WELL_KNOWN
from raylint.knowledge.libraries.ray import TUNE_RUN
from raylint.knowledge.libraries.torch import DISTRIBUTED_SAMPLER, LOADER
from raylint.source.parsing import Site


def job_key(job: Job) -> str:
    """Tells jobs apart across entries, without the cost of working out positions."""
    function = underlying_function(job.function)
    sites = [job.site, _outermost(job), function and function.site]
    settings = [default_of(each) for each in (job.workers, job.use_gpu, _gpus(job))]
    return repr([*(site and site.file.key(site.node) for site in sites), *map(fixed, settings)])


def job_files(job: Job) -> tuple[str, ...]:
    """Those that build it, and that hold its function."""
    function = underlying_function(job.function)
    return tuple(site.file.path for site in (job.site, function and function.site) if site)


def describe_job(driver: Run, job: Job) -> dict[str, Any]:
    tuned = _tuned_trainer(job)
    given = tuned.args.get("train_loop_per_worker", 0) if tuned else job.function
    run, function = job.run, underlying_function(given)
    steps = run.steps if run is not None else []
    syncs = (step for step in steps if type(step) is Sync and step.kind != UNFOLLOWED)
    return {
        **_place(job.site),
        "kind": "tune" if job.is_tuning else "train",
        "trainer": _trainer_name(job),
        "launched_from": _place(caller) if (caller := _outermost(job)) else None,
        "tunes": _place(tuned.site) if tuned else None,
        "has_train_function": not is_none(given),
        "train_function": _function_name(function),
        "train_function_location": _place(function.site) if function is not None else None,
        "workers": None if job.is_tuning else _setting(job.workers),
        "gpus_per_worker": None if job.is_tuning else _setting(_gpus(job)),
        "ray_version": ".".join(map(str, job.target.version)),
        "train_api": "v2" if job.target.v2 else "v1",
        "ray_version_origin": job.target.origin,
        "ray_version_is_stated": job.target.stated,
        "captured": sorted({c.name for c in job.captures if _is_worth_showing(c)}),
        "sync_points": _listed({(step.site, step.label) for step in syncs}, "call"),
        "not_followed": _listed(_gaps(driver, job), "reason"),
    }


def _gpus(job: Job) -> Value | None:
    gpus = job.resources.slots.get("GPU") if type(job.resources) is Dict else None
    if gpus is None and (job.resources is None or type(job.resources) is Dict):
        use_gpu = default_of(job.use_gpu)
        gpus = use_gpu and Const(int(bool(use_gpu.value)))
        gpus = gpus if type(job.use_gpu) is Const else Unknown(default=gpus)
    return gpus


def _tuned_trainer(job: Job) -> Call | None:
    """The construction of the trainer that a Tuner is given in place of a function."""
    return made_by(job.function, *TRAINER_NAMES) if job.is_tuning else None


def _function_name(function: Function | Class | None) -> str | None:
    if function is None or isinstance(function, Class):
        return function.node.name.value if function else None
    return function.qualified_name


def _trainer_name(job: Job) -> str:
    if type(job.trainer) is Obj and job.trainer.cls is not None:
        return job.trainer.cls.node.name.value
    name = job.call.name if job.call is not None else ""
    return "tune.run" if name == TUNE_RUN else name.rpartition(".")[2]


def _outermost(job: Job) -> Site | None:
    """The outermost call that leads to the trainer, which tells a launcher's jobs apart."""
    *_, outermost = job.call.stack() if job.call is not None else (None,)
    return outermost.site if outermost and outermost.site != job.site else None


def _place(site: Site | None) -> dict[str, Any]:
    span = site and site.span
    return {
        "filename": span and span.path,
        "cell": span and span.cell,
        "row": span and span.start.row,
    }


def _setting(value: Value | None) -> dict[str, Any]:
    number = fixed(default_of(value))
    if type(number) not in (int, float):
        return {"value": None, "source": "unknown"}
    return {"value": number, "source": "fixed" if type(value) is Const else "default"}


def _is_worth_showing(capture: Capture) -> bool:
    value, device = capture.value, device_of(capture.value)
    if device is not None and device.place is Place.CUDA:
        return True
    is_data = isinstance(value, Obj | Unknown | Dict) and value.made_by is not None
    return is_data and capture.name.isidentifier() and capture.route != "config"


def _gaps(driver: Run, job: Job) -> set[tuple[Site, str]]:
    found = {(gap.site, gap.reason) for gap in driver.gaps if gap.is_given_up}
    if job.run is not None:
        found |= {(gap.site, gap.reason) for gap in job.run.gaps}
        reasons = ((call.site, _what_is_left_to(job.run, call)) for call in job.run.calls())
        found |= {(site, reason) for site, reason in reasons if reason}
    return found


def _what_is_left_to(run: Run, call: Call) -> str | None:
    """What a call of outside code does that the trace does not show."""
    package, name = call.name.partition(".")[0], call.name.replace("()", "")
    if call.name in KNOWN.loops:
        return f"of what {name}() does, only the calls of the project's hooks are followed"
    options = (option for value in call.args.values for option in options_of(value))
    handed = next((noun for v in options if v in run.escaped and (noun := _noun(v))), None)
    if handed is None:
        return None
    if package in FRAMEWORKS and call.name not in CALLS:
        return f"{handed} is handed to {name}, which raylint has no model of"
    if package and package not in WELL_KNOWN and not call.method:
        return f"{handed} is handed to {name}, outside the project"
    is_opaque = type(call.callee) is Unknown and not call.method and not call.name
    return f"{handed} is handed to code that is not known" if is_opaque else None


def _noun(value: Value) -> str | None:
    """What to call an object that rules keep track of; None for any other."""
    if type(value) is not Obj:
        return None
    if value.is_module:
        return "a model"
    if value.cls is not None:
        return f"an instance of {value.cls.node.name.value}"
    return {LOADER: "a loader", DISTRIBUTED_SAMPLER: "a sampler"}.get(value.type_name)


def _listed(items: set[tuple[Site, str]], key: str) -> list[dict[str, Any]]:
    described = [{**_place(site), key: text} for site, text in items]
    return sorted(
        described, key=lambda each: (each["filename"], each["cell"] or 0, each["row"], each[key])
    )
