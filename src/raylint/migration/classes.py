"""Takes each of Ray's classes from the library that now owns it."""

from __future__ import annotations

import re
from collections import defaultdict

import libcst as cst

from raylint.analysis.syntax.lexical import Use
from raylint.analysis.trace.provenance import history
from raylint.knowledge import migration
from raylint.migration import examples
from raylint.migration.job import OldJob
from raylint.migration.source import Source
from raylint.rules.api.configs import all_configs
from raylint.rules.api.fallbacks import is_excused

_CONFIG = re.compile(
    rf"ray\.(?:air|air\.config|train|tune)\.({'|'.join(migration.CONFIG_CLASSES)})(?!\w)"
)
_RESULT = re.compile(r"ray\.air(?:\.result)?\.Result(?!\w)")


def migrate_classes(job: OldJob) -> None:
    libraries = config_libraries(job)
    searched = _in_search_spaces(job)
    for source in job.sources:
        for use in source.uses:
            call = source.names.call_of(use.chain)
            if config := _CONFIG.match(use.dotted):
                if config[1] == "ScalingConfig" and call in searched and call not in libraries:
                    _as_a_dict(job, source, use)
                else:
                    _move_config(job, source, use, config, libraries)
            elif (result := _RESULT.match(use.dotted)) and (library := _only_library(job)):
                source.rename(use, result[0], f"{library}.Result")
            elif use.dotted in migration.V2_HOMES:
                source.rename(use, use.dotted, migration.V2_HOMES[use.dotted])
                job.has_unflagged_changes = True
        _remove_dead_imports(job, source)


def config_libraries(job: OldJob) -> dict[cst.CSTNode | None, set[str]]:
    """For each construction of a config, the libraries that are given it."""
    libraries: dict[cst.CSTNode | None, set[str]] = defaultdict(set)
    for program in job.evidence.programs:
        for use in all_configs(program):
            libraries[use.call.site.node].add(use.right_class.rpartition(".")[0])
    return dict(libraries)


def _only_library(job: OldJob) -> str | None:
    trainers, tuners = job.evidence.trainers, job.evidence.tuners
    return None if bool(trainers) == bool(tuners) else "ray.train" if trainers else "ray.tune"


def _move_config(
    job: OldJob,
    source: Source,
    use: Use,
    config: re.Match[str],
    libraries: dict[cst.CSTNode | None, set[str]],
) -> None:
    call = source.names.call_of(use.chain)
    wanted = libraries.get(call, set())
    if len(wanted) > 1:
        reason = (
            f"this {config[1]} goes to a trainer and to a Tuner, and each now has its own class"
        )
        job.block(source, use.chain, reason, examples.SHARED_CONFIG)
        return
    if not wanted and config[1] == "ScalingConfig":
        wanted = {"ray.train"} if job.evidence.trainers else set()
    elif not wanted:
        alike = (source.names.call_of(e.chain) for e in source.uses if e.dotted == config[0])
        wanted = {library for each in alike for library in libraries.get(each, ())}
        if call is not None or not wanted:
            wanted = set(filter(None, [_only_library(job)]))
    if len(wanted) != 1 or config[0] == (new := f"{min(wanted)}.{config[1]}"):
        return
    if call is not None:
        _refuse_positions(job, source, call, config[1])
    source.rename(use, config[0], new)


def _refuse_positions(job: OldJob, source: Source, call: cst.Call, name: str) -> None:
    first_alike = {"RunConfig": 1, "FailureConfig": 1, "CheckpointConfig": 3}.get(name, 0)
    if sum(not (each.keyword or each.star) for each in call.args) > first_alike:
        reason = f"the parameters of {name} have changed places, so they need their keywords"
        job.block(source, call, reason, examples.CONFIG_ARGUMENTS)


def _in_search_spaces(job: OldJob) -> set[cst.CSTNode | None]:
    """The calls that are entries of a Tuner's space themselves."""
    entries = (
        getattr(space, "slots", {}).get("scaling_config")
        for tuner in job.evidence.tuners
        if tuner.config is not None
        for space in history(tuner.config)
    )
    return {each.made_by.site.node for each in entries if each and each.made_by}


def _as_a_dict(job: OldJob, source: Source, use: Use) -> None:
    """V2's class refuses a sampler, and Tune always made a dict of it."""
    call = source.names.call_of(use.chain)
    if call is not None:
        _refuse_positions(job, source, call, "ScalingConfig")
    source.replace_use(use, "dict")


def _remove_dead_imports(job: OldJob, source: Source) -> None:
    """A name that is gone fails at its import, even if nothing uses it."""
    by_statement = defaultdict(list)
    for imported in source.names.imports.values():
        by_statement[imported.statement].append(imported)
    for statement, group in by_statement.items():
        dead = [
            each
            for each in group
            if (found := migration.absence(each.loaded, job.release)) and found.at_import
            if not source.names.uses_of(each) and not source.is_exported(each.name)
            if not re.search(rf"""["'\[]{each.name}["'\].]""", source.file.text)
        ]
        if dead and not is_excused(source.names, statement):
            source.dead_imports += ((each.name, each.loaded) for each in dead)
