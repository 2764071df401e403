"""Rewrites the arguments that say where results go, and drops those that no longer do anything."""

from __future__ import annotations

import re

import libcst as cst

from raylint.analysis.trace.values import (
    Const,
    Dict,
    Text,
    Value,
    default_of,
    fixed,
    is_none,
    options_of,
)
from raylint.fixing.plan import CannotFix
from raylint.migration import examples, helpers
from raylint.migration.classes import config_libraries
from raylint.migration.job import OldJob, argument_of, last_word, literal, only_value
from raylint.migration.source import Source
from raylint.rules.api.fix_keywords import remove_arguments
from raylint.source.tree import dotted_name, walk

_STORES = re.compile(r"ray\.(?:(?:air|air\.config|train|tune)\.RunConfig|tune\.run)")
_ABSOLUTE = re.compile(
    r"abspath|realpath|resolve|absolute|getcwd|cwd|home|mkdtemp|gettempdir|TemporaryDirectory"
)
_ONLY_TIMING = ("upload_dir", "sync_period", "sync_timeout", "sync_on_checkpoint")
_AS_IF_ABSENT = {
    "fail_fast": ("False", "True"),
    "checkpoint_frequency": ("0",),
    "checkpoint_at_end": ("False",),
    "trainer_resources": ("{}",),
}
_RESULT_VARIABLES = ("RAY_AIR_LOCAL_CACHE_DIR", "TUNE_RESULT_DIR")
_LOST_MEMBERS = (
    *("local_dir", "verbose", "stop", "sync_config", "log_to_file", "progress_reporter"),
    *("trainer_resources", "fail_fast", "checkpoint_frequency", "checkpoint_at_end"),
)


def migrate_settings(job: OldJob) -> None:
    libraries = config_libraries(job)
    for source in job.sources:
        for use in source.uses:
            if (call := source.names.call_of(use.chain)) is None:
                continue
            is_trains = libraries.get(call) == {"ray.train"}
            if _STORES.fullmatch(use.dotted):
                with job.or_block(source, call, examples.STORAGE):
                    _migrate_storage(job, source, call, is_trains)
                _migrate_unpacked(job, call, is_trains)
                if is_trains and any(_has_unknown_keywords(job, call)):
                    reason = "the keys of this `**` are not known, and V2 refuses many that V1 took"
                    job.block(source, call, reason, examples.CONFIG_ARGUMENTS)
            elif is_trains or use.dotted.endswith(".ScalingConfig"):
                remove_arguments(source, call, list(filter(_does_nothing, call.args)))
    _migrate_members(job, libraries)
    _migrate_variables(job)


def _has_unknown_keywords(job: OldJob, call: cst.Call) -> list[bool]:
    return [
        each.args.by_default("stop") is not None and "stop" not in each.args.keywords
        for each in job.evidence.calls(call)
    ]


def _migrate_unpacked(job: OldJob, call: cst.Call, is_trains: bool) -> None:
    """The old keys of a dict that is unpacked into the call."""
    given = (e for arg in call.args if arg.star for e in job.evidence.values(arg.value))
    dicts = (each for value in given for each in options_of(value) if type(each) is Dict)
    for site, key in {(site, key): None for e in dicts for key, site in e.entries.items()}:
        if key != "local_dir" and not (is_trains and key in _LOST_MEMBERS):
            continue
        source, node = job.source_of(site), site.node
        name = getattr(node, "keyword", None) or getattr(node, "key", None)
        is_alone = sum(each.file.text.count(str(key)) for each in job.sources) == 1
        has_rival = any(each.args.get("storage_path") for each in job.evidence.calls(call))
        if (
            key == "local_dir"
            and isinstance(node, cst.Arg | cst.DictElement)
            and name
            and is_alone
            and not has_rival
        ):
            source.replace(name, source.source(name).replace("local_dir", "storage_path"))
            _make_absolute(job, source, node.value)
        else:
            reason = f"this {key} goes into a RunConfig by `**`, and other code may read it too"
            job.block(source, node, reason, examples.CONFIG_ARGUMENTS)


def _does_nothing(argument: cst.Arg) -> bool:
    keyword, value = dotted_name(argument.keyword) or "", argument.value
    if any(isinstance(each, cst.Call | cst.NamedExpr) for each in walk(value)):
        return False
    if keyword == "trainer_resources" and isinstance(value, cst.Dict):
        return all(literal(getattr(each, "key", None)) == "CPU" for each in value.elements)
    written = getattr(value, "value", None)
    return keyword == "_max_cpu_fraction_per_node" or written in _AS_IF_ABSENT.get(keyword, ())


def _migrate_storage(job: OldJob, source: Source, call: cst.Call, is_trains: bool) -> None:
    local, storage = argument_of(call, "local_dir"), argument_of(call, "storage_path")
    syncing = argument_of(call, "sync_config")
    upload, dropped = None, []
    if syncing is not None and (made := _sync_config(source, syncing.value, is_trains)):
        upload, dropped = argument_of(made, "upload_dir"), [syncing]
        if made is not syncing.value:
            source.remove_statement(source.file.statement_of(made))
    elif syncing is not None and local and "upload_dir" in source.names.words:
        raise CannotFix("the results go to an upload_dir that is not written beside this call")
    if local and not storage and any(e.args.get("storage_path") for e in job.evidence.calls(call)):
        raise CannotFix("the `**` may hold a storage_path as well")
    if upload is not None and dotted_name(upload.value) != "None" and syncing is not None:
        if storage is not None:
            raise CannotFix("it has both an upload_dir and a storage_path")
        place = source.rendered(upload.value)
        if local is not None and not _is_text(job, upload.value):
            _make_absolute(job, source, local.value)
            plain = isinstance(upload.value, cst.Name | cst.Attribute | cst.Subscript | cst.Call)
            place = f"{place if plain else f'({place})'} or {source.rendered(local.value)}"
        source.replace(syncing, f"storage_path={place}")
        dropped = [local] if local else []
    elif local is not None and storage is not None:
        is_same = source.source(local.value) == source.source(storage.value)
        if not is_same and not _is_text(job, storage.value):
            raise CannotFix("local_dir is where the results go whenever storage_path is None")
        dropped.append(local)
    elif local is not None and local.keyword is not None:
        source.replace(local.keyword, "storage_path")
        _make_absolute(job, source, local.value)
    if storage is not None and any(map(_is_relative, job.evidence.values(storage.value))):
        _make_absolute(job, source, storage.value)
    remove_arguments(source, call, dropped)


def _sync_config(source: Source, given: cst.CSTNode, is_trains: bool) -> cst.Call | None:
    """Its construction, if that can go: all that it says is where to upload, and when."""
    assignment = only_value(source, given)
    made = assignment.value if assignment is not None else given
    if not isinstance(made, cst.Call) or last_word(made.func) != "SyncConfig":
        return None
    if assignment is not None and isinstance(given, cst.Name):
        scope = next(source.names.scopes_around(assignment))
        is_beside = scope in (next(source.names.scopes_around(given)), source.file.module)
        is_only_use = len(list(source.names.uses(given.value, scope))) == 1
        if not (is_beside and is_only_use) or source.is_exported(given.value):
            return None
    keywords = {dotted_name(each.keyword): source.source(each.value) for each in made.args}
    if keywords.get("syncer", "None").strip("\"'") not in ("None", "auto"):
        return None
    is_in_the_way = is_trains or not keywords.keys().isdisjoint(("upload_dir", "syncer"))
    return made if is_in_the_way and keywords.keys() <= {*_ONLY_TIMING, "syncer"} else None


def _is_text(job: OldJob, node: cst.CSTNode) -> bool:
    options = [each for value in job.evidence.values(node) for each in options_of(value)]
    is_written = isinstance(node, cst.SimpleString | cst.FormattedString)
    return is_written or (bool(options) and all(type(e) is Text or fixed(e) for e in options))


def _start_of(path: Value) -> Value:
    return _start_of(path.parts[0]) if type(path) is Text and path.parts else path


def _is_absolute(path: Value) -> bool:
    start = _start_of(path)
    if type(start) is Const:
        return str(start.value).startswith("/") or "://" in str(start.value)
    makers = (each.made_by.name for each in (path, start) if each.made_by is not None)
    return any(_ABSOLUTE.fullmatch(each.rpartition(".")[2]) for each in makers)


def _is_relative(path: Value) -> bool:
    text = fixed(default_of(_start_of(path)))
    is_so = isinstance(text, str) and not text.startswith(("/", "~")) and ":" not in text
    return is_so and bool(text) and not _is_absolute(path)


def _make_absolute(job: OldJob, source: Source, path: cst.BaseExpression) -> None:
    options = [each for value in job.evidence.values(path) for each in options_of(value)]
    is_made_so = isinstance(path, cst.Call) and _ABSOLUTE.fullmatch(last_word(path))
    text = literal(path)
    if is_made_so or dotted_name(path) == "None" or (options and all(map(_is_absolute, options))):
        return
    if text is None:
        source.wrap(path, f"{source.helper(helpers.STORAGE_PATH, path)}(", ")")
    elif not text.startswith("/"):
        function = "expanduser" if text.startswith("~") else "abspath"
        source.wrap(path, source.spelled(f"<os.path.{function}>(", path), ")")


def _migrate_members(job: OldJob, libraries: dict[cst.CSTNode | None, set[str]]) -> None:
    for source, member in job.members(*_LOST_MEMBERS):
        makers = filter(None, (each.made_by for each in job.evidence.origins(member.value)))
        wanted = {library for each in makers for library in libraries.get(each.site.node, ())}
        is_a_trainers = last_word(member.value) == "run_config" and not job.evidence.tuners
        name = member.attr.value
        if name == "local_dir" and (wanted or is_a_trainers):
            source.replace(member.attr, "storage_path")
            job.has_unflagged_changes = True
            statement = source.file.statement_of(member)
            is_set = isinstance(source.file.parent(member), cst.AssignTarget)
            if is_set and isinstance(statement, cst.Assign):
                _make_absolute(job, source, statement.value)
        elif "ray.train" in wanted or is_a_trainers:
            reason = f"a trainer's config no longer has a {name} that does anything"
            job.block(source, member, reason, examples.CONFIG_MEMBER)


def _migrate_variables(job: OldJob) -> None:
    """Tune raises if one is set, and Train ignores them."""
    jobs = job.evidence.tuners or job.evidence.trainers
    has_storage = any(
        not source.names.words.isdisjoint(("storage_path", "local_dir")) for source in job.sources
    )
    found = [each for each in job.strings() if each[2] in _RESULT_VARIABLES] if jobs else []
    for source, node, variable in found:
        statement = source.file.statement_of(node)
        is_set = re.match(
            rf"""(?:\w+\.)?environ(?:\[.{variable}.\]\s*=[^=]|\.setdefault\(.{variable})""",
            source.source(statement),
        )
        with job.or_block(source, node, examples.RESULTS_VARIABLE):
            if not has_storage:
                raise CannotFix(f"{variable} no longer says where the results go")
            if job.evidence.tuners and not is_set:
                raise CannotFix(f"a Tuner raises if {variable} is set")
            if job.evidence.tuners:
                source.remove_statement(statement)
                job.has_unflagged_changes = True


def may_store_remotely(job: OldJob) -> bool:
    given = (call.args.keywords for run in job.evidence.runs for call in run.calls())
    paths = ((k, each[k]) for each in given for k in ("upload_dir", "storage_path") if k in each)
    return any(_may_be_remote(key, option) for key, path in paths for option in options_of(path))


def _may_be_remote(keyword: str, path: Value) -> bool:
    start = fixed(default_of(_start_of(path)))
    if not isinstance(start, str):
        return keyword == "upload_dir" and not is_none(path)
    return "://" in start and not start.startswith("file://")
