"""Trainers and Tuners: a construction makes a job, and `fit` runs its function as a worker."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import libcst as cst

from raylint.analysis.libraries.python.objects import partial_call
from raylint.analysis.libraries.ray.captures import captures_of
from raylint.analysis.libraries.ray.datasets import apply_transform
from raylint.analysis.libraries.ray.imported import calls_on_import
from raylint.analysis.libraries.ray.reservations import reserved_for
from raylint.analysis.libraries.ray.search_space import (
    may_replace_datasets,
    trial_config,
    tuned_config,
)
from raylint.analysis.libraries.ray.trainables import save_and_restore
from raylint.analysis.libraries.ray.uncalled import adopt_uncalled_functions
from raylint.analysis.machine.calls import unknown_arguments
from raylint.analysis.machine.choices import MAX_OPTIONS
from raylint.analysis.machine.conditions import compare
from raylint.analysis.machine.containers import copy_of
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import DECORATORS, models
from raylint.analysis.outside.results import new_object
from raylint.analysis.trace.devices import device_of
from raylint.analysis.trace.gaps import Gap, Why
from raylint.analysis.trace.logic import FALSE, TRUE, Formula
from raylint.analysis.trace.members import own_method
from raylint.analysis.trace.provenance import merged_into
from raylint.analysis.trace.runs import Job, Side, Transform
from raylint.analysis.trace.signatures import function_behind, required_parameters
from raylint.analysis.trace.steps import Arguments, Call
from raylint.analysis.trace.values import (
    NO,
    Api,
    Choice,
    Class,
    Const,
    Dict,
    Obj,
    Partial,
    Seq,
    Unknown,
    Value,
    default_of,
    is_none,
    made_by,
    next_serial,
    options_of,
)
from raylint.knowledge.known import KNOWN, TRAINER_NAMES, WELL_KNOWN
from raylint.knowledge.libraries.ray import RESULT, SCALING_CONFIGS, TUNE_RUN, TUNER
from raylint.source.parsing import Site
from raylint.source.tree import walk

_MOST_NESTED_JOBS = 3


@models(TRAINER_NAMES, (f"{name}().__init__" for name in TRAINER_NAMES))
def _trainer(m: Machine, call: Call) -> Value:
    trainer = call.receiver or new_object(m, call)
    function, config = call.args.get("train_loop_per_worker", 0), call.args.get("train_loop_config")
    if keywords := KNOWN.own_loop_trainers.get(call.name.removesuffix("().__init__")):
        function = call.args.get(keywords.function, 0) if keywords.function else None
        config = call.args.get(keywords.config, 0 if keywords.function is None else None)
    scaling = call.args.get("scaling_config")
    if type(trainer) is Obj and trainer.cls is None:
        kept = {"train_loop_per_worker": function, "scaling_config": scaling}
        trainer.slots.update((name, each) for name, each in kept.items() if each is not None)
    _note_template(m, call)
    jobs = m.jobs[trainer] = []
    for first, one_function in _cases(function):
        for second, one_scaling in _cases(scaling):
            path = m.logic.both(m.path, m.logic.both(first, second))
            if path != FALSE:
                job = _new_job(m, call, trainer, one_function, path)
                job.config = config
                _set_scaling(job, one_scaling)
                jobs.append(job)
    return trainer


def _note_template(m: Machine, call: Call) -> None:
    """A trainer whose function goes into another may never be fitted with its own config."""
    given = call.argument_node("train_loop_per_worker", 0)
    for node in walk(given.value) if given is not None else ():
        if type(node) is cst.Attribute and node.attr.value == "train_loop_per_worker":
            owners = options_of(call.frame.values.get(node.value))
            for job in (job for each in owners for job in m.jobs.get(each, ()) if not job.run):
                job.config, job.has_other_datasets = Unknown(), True


def _cases(value: Value | None) -> list[tuple[Formula, Value | None]]:
    return list(value.options) if type(value) is Choice else [(TRUE, value)]


def _new_job(m: Machine, call: Call, trainer: Value, function: Value | None, path: Formula) -> Job:
    builder, script = (trainer.site or call.site).file.path, m.modules.main.file.path
    target = m.modules.workspace.target(builder).launched_by(m.modules.workspace.target(script))
    job = Job(call, m.modules.commands.target(target), function, trainer, path=path)
    job.commands = m.modules.commands.for_a_job(m.run, call.site)
    job.surroundings = m.modules.surroundings
    m.budget.grant_for_a_job()
    if m.is_recording:
        m.run.jobs.append(job)
    return job


def _set_scaling(job: Job, scaling: Value | None) -> None:
    job.scaling = scaling
    config = made_by(scaling, *SCALING_CONFIGS)
    if is_none(scaling):
        job.workers, job.use_gpu = Const(1), NO
    elif config is not None and type(scaling) is Obj:
        # V1's first parameter is `trainer_resources`, so only keywords are relied on.
        def setting(name: str, default: Value | None) -> Value | None:
            unknown = Unknown() if config.args.positional else default
            return scaling.slots.get(name) or config.args.get(name) or unknown

        workers = setting("num_workers", None)
        job.workers = Const(1) if workers is None or is_none(workers) else workers
        job.use_gpu = setting("use_gpu", NO) or NO
        job.resources = setting("resources_per_worker", None)
    elif type(scaling) is Dict and scaling.is_fully_known:
        job.workers = scaling.slots.get("num_workers", Const(1))
        job.use_gpu = scaling.slots.get("use_gpu", NO)
        job.resources = scaling.slots.get("resources_per_worker")
    else:
        job.workers, job.use_gpu, job.resources = Unknown(), Unknown(), Unknown()


@models(TUNER, TUNE_RUN)
def _tuner(m: Machine, call: Call) -> Value:
    tuner = new_object(m, call)
    trainable = call.args.get("trainable" if call.name == TUNER else "run_or_experiment", 0)
    space = call.args.get("param_space" if call.name == TUNER else "config")
    jobs = m.jobs[tuner] = []
    for condition, function in _cases(trainable):
        job = _new_job(m, call, tuner, function, m.logic.both(m.path, condition))
        job.is_tuning, job.config = True, space
        job.trial_resources = reserved_for(m, call, function)
        jobs.append(job)
        for tuned in m.jobs.get(function, ()) if function is not None else ():
            _let_tune_override(m, tuned, job)
    if call.name != TUNER:
        for job in jobs:
            launch(m, job, m.path)
    return tuner


@models(f"{name}().as_trainable" for name in TRAINER_NAMES)
def _as_trainable(m: Machine, call: Call) -> Value:
    """To a Tuner, it is the trainer itself."""
    trainable = new_object(m, call)
    m.jobs[trainable] = m.jobs.get(call.receiver, []) if call.receiver is not None else []
    return trainable


def _let_tune_override(m: Machine, job: Job, tuning: Job) -> None:
    if job.tuned_by is not None:
        # The job is run once for all its Tuners, of which any may give it more.
        job.config = tuned_config(m, job, replace(tuning, config=Unknown()))
        job.has_other_datasets = True
    job.tuned_by, space = tuning, tuning.config
    if type(space) is Dict and "scaling_config" in space.slots:
        _set_scaling(job, space.slots["scaling_config"])


@models(f"{TUNER}().fit", (f"{name}().fit" for name in TRAINER_NAMES))
def _fit(m: Machine, call: Call) -> Value:
    jobs = m.jobs.get(call.receiver, []) if call.receiver is not None else []
    for job in jobs:
        if m.is_recording and job not in m.run.jobs and job.run is None:
            m.run.jobs.append(job)  # Built at the top level of an imported module.
        launch(m, job, m.path)
    return new_object(m, call, RESULT if call.name != f"{TUNER}().fit" else "")


def _launch_remaining(m: Machine) -> None:
    """A trainer may be fitted where the analysis cannot see, so every job is run in the end."""
    for job in list(m.run.jobs):
        launch(m, job, TRUE)


def launch(m: Machine, job: Job, condition: Formula) -> None:
    path, scope = m.logic.both(condition, job.path), m.frame.scope
    if job.run is not None or job.call is None or not m.is_recording or path == FALSE:
        return
    m.budget.grant_for_a_job()
    with m.running(m.run, path, scope, is_copy=False):
        _settle_arguments(m, job)
        job.captures = captures_of(m, job)
    job.devices = {c.value: device for c in job.captures if (device := device_of(c.value))}
    job.time = m.last_recorded = next_serial()
    run = job.run = m.new_run(Side.TRAINABLE if job.is_tuning else Side.WORKER, job, path)
    run.depth = m.run.depth + 1
    with m.running(run, path, scope, is_copy=True):
        if job.function is not None and job.function not in m.jobs:
            follow(m, partial(_run_function, m, job, job.function, job.call))
    job.calls_on_import = calls_on_import(m)


def follow(m: Machine, start: Callable[[], object]) -> None:
    """Runs the present run from its start, and then each job that it built and did not launch."""
    try:
        start()
    except RecursionError:
        m.is_recording = m.run.unseen.is_open = True
        m.note_gap(Gap(m.statement, Why.TOO_DEEP, "the code from here on is nested too deeply"))
    _launch_remaining(m)
    _run_transforms(m)


def _run_transforms(m: Machine) -> None:
    m.run.transforms = [step for step in m.run.steps if type(step) is Transform]
    for step in m.run.transforms:
        if m.run.depth > _MOST_NESTED_JOBS:
            m.note_gap(Gap(step.site, Why.TOO_DEEP, "Datasets are nested too deeply"))
            continue
        run = step.run = m.new_run(Side.DRIVER, None, step.path)
        run.transform, run.depth = step, m.run.depth + 1
        with m.running(run, step.path, step.frame.scope, is_copy=True):
            m.statement = step.site
            follow(m, partial(apply_transform, m, step))


def _settle_arguments(m: Machine, job: Job) -> None:
    """Fixes the job's arguments as they are at its launch, whatever the driver does next."""
    if not job.is_tuning and job.tuned_by is None:
        _set_scaling(job, job.scaling)
    if job.tuned_by is not None:
        job.config = tuned_config(m, job, job.tuned_by)
        job.has_other_datasets |= job.target.v2 or may_replace_datasets(job.tuned_by)
    job.workers, job.use_gpu = m.present(job.workers), m.present(job.use_gpu)
    job.config = job.config and copy_of(m, m.present(job.config))
    job.resources = job.resources and copy_of(m, m.present(job.resources))
    if type(job.workers) is Seq:
        job.workers = Unknown()  # An elastic range.
    several = compare(m, ">", job.workers, Const(1)) if not job.is_tuning else FALSE
    job.several = m.logic.given(several, m.path)


def _takes_config(job: Job, function: Value) -> bool:
    """Ray Train passes it only to a function that needs an argument; early releases, to any."""
    is_always_passed = job.is_tuning or not (job.target.since(2, 44) or is_none(job.config))
    return is_always_passed or required_parameters(function) != []


def _unwrapped(value: Value) -> Value:
    return _unwrapped(value.callee) if type(value) is Partial else value


def _may_be_a_function(value: Value) -> bool:
    return any(map(function_behind, options_of(_unwrapped(value))))


def _run_function(m: Machine, job: Job, function: Value, call: Call) -> None:
    config = m.dictionary({}) if job.config is None or is_none(job.config) else job.config
    config = trial_config(m, job) if job.is_tuning else config
    if m.run.depth > _MOST_NESTED_JOBS:
        m.note_gap(Gap(call.site, Why.TOO_DEEP, "jobs are nested too deeply"))
    elif type(_unwrapped(function)) is Class and job.is_tuning:
        trainable = m.call(_unwrapped(function), Arguments(more_keywords=Unknown()), call.site)
        job.given_config = config
        if type(trainable) is Obj and trainable.cls and "config" not in trainable.cls.slots:
            m.store(trainable, "config", config)
        # `with_parameters` gives its keywords to `setup`.
        keywords = dict(function.keywords) if type(function) is Partial else {}
        for name, args in (("setup", Arguments([config], keywords)), ("step", Arguments())):
            if method := own_method(trainable, name):
                m.call(method, args, call.site)
        save_and_restore(m, job, trainable, call.site)
    elif _may_be_a_function(function) and job.has_its_own_loop:
        m.escape(m.call(function, unknown_arguments(), call.site))
        m.run.unseen.is_open = True
        m.note_gap(Gap(call.site, Why.OUTSIDE, "Ray's own loop trains what its function returns"))
    elif _may_be_a_function(function):
        given = [config] if _takes_config(job, function) else []
        job.given_config = config if given else None
        m.run.result = m.call(function, Arguments(given), call.site)
    else:
        m.note_gap(_why_not_run(_unwrapped(function), call.site))
    adopt_uncalled_functions(m)


@DECORATORS.register("ray.remote")
def _remote(definition: Value, args: Arguments) -> Value:
    """It runs in another process, which is neither the driver nor a worker."""
    return Obj(type_name="ray.remote()", slots={"target": definition})


models("ray.tune.with_parameters")(partial_call)


def _why_not_run(function: Value, site: Site) -> Gap:
    if merged_into(function):
        reason = f"its function is any of more than {MAX_OPTIONS} of the project's definitions"
        return Gap(site, Why.TOO_MANY_OPTIONS, reason)
    # Any other import may be of a module of the project that was not found.
    is_a_librarys = type(function) is Api and function.type_name.partition(".")[0] in WELL_KNOWN
    if is_a_librarys or default_of(function) is not None:
        return Gap(site, Why.OUTSIDE, "its function is not the project's")
    return Gap(site, Why.FUNCTION_UNKNOWN, "its function is not known")
