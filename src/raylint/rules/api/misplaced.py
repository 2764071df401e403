"""The parts of a search space that never reach a train function as values."""

from __future__ import annotations

from collections.abc import Iterator

from raylint.analysis.trace.provenance import history, inputs_of, reachable
from raylint.analysis.trace.runs import Job, Program, Run
from raylint.analysis.trace.values import Choice, Dict, Obj, Seq, Value, made_by, options_of
from raylint.knowledge.library import words
from raylint.knowledge.migration import SAMPLERS
from raylint.source.parsing import Site

_TAKEN_BY_EVERY_TRAINER = words(
    "train_loop_per_worker train_loop_config scaling_config run_config datasets dataset_config "
    "metadata resume_from_checkpoint preprocessor backend_config torch_config"
)
_UNSAMPLED = SAMPLERS - {"ray.tune.sample_from"}


def stray_keys(tuning: Job, trainer: Job) -> dict[str, Site | None]:
    """The top-level keys of the space that the trainer's constructor lacks, each with its place."""
    call, is_own = trainer.call, type(trainer.trainer) is Obj and trainer.trainer.cls is not None
    if call is None or is_own or trainer.has_its_own_loop or not _has_a_function(trainer):
        return {}
    backend = call.name.rpartition(".")[2].removesuffix("Trainer").lower()
    taken = {*_TAKEN_BY_EVERY_TRAINER, f"{backend}_config", *call.args.keywords}
    return {
        key: space.entries.get(key)
        for space in options_of(tuning.config)
        if type(space) is Dict
        for key in space.slots
        if type(key) is str and key not in taken
    }


def _has_a_function(trainer: Job) -> bool:
    """Without one, the trainer of a booster takes any keyword."""
    return trainer.run is not None and bool(trainer.run.frames)


def unsampled_entries(program: Program, run: Run, job: Job) -> dict[str, Value]:
    """The keys of a trainer's config under which a sampler lies that nothing replaces."""
    if job.run is not None and not job.run.escaped.isdisjoint(options_of(job.given_config)):
        return {}
    replaced = _sampled_for(run, job)
    found = {
        str(key): each
        for config in options_of(job.config)
        # What is merged into it, such as the best trial's config, may replace any entry.
        if type(config) is Dict and config.is_known_by_default
        for key, entry in config.slots.items()
        for each in _within(entry)
        if type(key) is str and _is_sampler(each) and each not in replaced
    }
    return found if found and not _samples_by_hand(program) else {}


def _samples_by_hand(program: Program) -> bool:
    calls = (call for each in program.all_runs() for call in each.calls())
    return any(call.method == "sample" and _may_be_a_sampler(call.receiver) for call in calls)


def _sampled_for(run: Run, job: Job) -> set[Value]:
    """In the trace, a trial's config holds the samplers that stand for its values."""
    tuning = run.job
    if tuning is None or tuning.config is None:
        return set()
    spaces = (each for each in _within(tuning.argument(tuning.config_name)) if type(each) is Dict)
    is_whole_space = not set(spaces).isdisjoint(options_of(job.argument(job.config_name)))
    return set() if is_whole_space else set(history(tuning.config))


def _within(value: Value | None) -> Iterator[Value]:
    return reachable(
        options_of(value), lambda v: inputs_of(v) if isinstance(v, Dict | Seq | Choice) else ()
    )


def _is_sampler(value: Value) -> bool:
    is_grid = type(value) is Dict and list(value.slots) == ["grid_search"]
    return is_grid or made_by(value, *_UNSAMPLED) is not None


def _may_be_a_sampler(value: Value | None) -> bool:
    return value is not None and any(map(_is_sampler, history(value)))
