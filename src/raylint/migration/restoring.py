"""Replaces `restore` and `can_restore`: a trainer now resumes whenever its folder has a run."""

from __future__ import annotations

import re
from collections.abc import Hashable

import libcst as cst

from raylint.analysis.syntax.lexical import Use
from raylint.analysis.trace.runs import Job
from raylint.analysis.trace.values import Const, Text, Value
from raylint.fixing.plan import CannotFix
from raylint.migration import examples, helpers
from raylint.migration.evidence import storage_of
from raylint.migration.job import OldJob, argument_of, only_value
from raylint.migration.source import Source
from raylint.migration.trainers import class_and_backend
from raylint.source.document import LINE_END
from raylint.source.tree import dotted_name, walk

_RESTORING = re.compile(r"ray\.train\..*Trainer\.(can_restore|restore)")
_CHANGEABLE = ("train_loop_per_worker", "train_loop_config", "scaling_config", "datasets")


def migrate_restoring(job: OldJob) -> None:
    for source in job.sources:
        found = [
            (use, method[1]) for use in source.uses if (method := _RESTORING.fullmatch(use.dotted))
        ]
        gone: set[cst.CSTNode] = set()
        for use, name in found:
            if use.chain not in gone:
                with job.or_block(source, use.chain, examples.RESTORING):
                    call = source.names.call_of(use.chain)
                    path = argument_of(call, "path", 0) if call else None
                    if call is None or path is None:
                        raise CannotFix(f"{name} is gone, and its path is not written here")
                    if name == "restore":
                        _restore(job, source, use, call, path)
                    elif branch := _needless_branch(job, source, call, path):
                        gone.update(walk(branch.body))
                        _keep_only_the_else(source, branch)
                    elif len(call.args) > 1:
                        raise CannotFix("can_restore is gone, and this run has a filesystem")
                    else:
                        source.replace_use(use, source.helper(helpers.CAN_RESTORE, call))


def _builders(job: OldJob, source: Source) -> dict[cst.CSTNode, Job]:
    """The trainers that this file builds."""
    jobs = job.evidence.trainers
    return {e.call.site.node: e for e in jobs if e.call and e.call.site.file is source.file}


def _only_call(block: cst.CSTNode | None) -> tuple[str, cst.Call] | None:
    """For a block that ends in `name = call()` or `return call()`, the name and the call."""
    line = block.body[-1] if isinstance(block, cst.IndentedBlock) else None
    last = line.body[-1] if isinstance(line, cst.SimpleStatementLine) else None
    if not isinstance(last, cst.Assign | cst.Return) or not isinstance(last.value, cst.Call):
        return None
    name = dotted_name(last.targets[0].target) if isinstance(last, cst.Assign) else "return"
    return (name, last.value) if name else None


def _needless_branch(job: OldJob, source: Source, test: cst.Call, path: cst.Arg) -> cst.If | None:
    """The `if`, where it only restores the very run that its `else` would start."""
    branch = source.file.parent(test)
    if not isinstance(branch, cst.If) or not isinstance(branch.orelse, cst.Else):
        return None
    restoring, building = _only_call(branch.body), _only_call(branch.orelse.body)
    if not restoring or not building or restoring[0] != building[0] or len(branch.body.body) > 1:
        return None
    built, text = _builders(job, source).get(building[1]), source.source(branch)
    is_plain = '"""' not in text and "'''" not in text
    if built is None or not is_plain or isinstance(source.file.parent(branch), cst.If):
        return None
    first, *changes = restoring[1].args or [path]
    for change in changes:
        keyword = dotted_name(change.keyword) or ""
        same = argument_of(building[1], keyword, 0 if keyword == _CHANGEABLE[0] else None)
        if same is None or not same.value.deep_equals(change.value):
            return None
    is_restore = _RESTORING.fullmatch(source.names.written_name(restoring[1].func) or "")
    is_same_path = first.value.deep_equals(path.value)
    return branch if is_restore and is_same_path and _is_its_folder(job, built, path) else None


def _is_its_folder(job: OldJob, built: Job, path: cst.Arg) -> bool:
    config = built.argument("run_config")
    if config is None or config.made_by is None:
        return False
    storage, name = storage_of(config.made_by), config.made_by.args.get("name", 0)
    if storage is None or name is None:
        return False
    paths = job.evidence.values(path.value)
    return bool(paths) and all(_parts(each) == _parts(storage) + _parts(name) for each in paths)


def _parts(path: Value) -> list[Hashable]:
    if type(path) is Text:
        return [part for each in path.parts for part in _parts(each)]
    if type(path) is Const:
        return [part for part in str(path.value).split("/") if part]
    return [path.term]


def _keep_only_the_else(source: Source, branch: cst.If) -> None:
    file, otherwise = source.file, branch.orelse
    if not isinstance(otherwise, cst.Else) or not isinstance(otherwise.body, cst.IndentedBlock):
        raise CannotFix
    outer, inner = source.indentation(branch), source.indentation(otherwise.body.body[0])
    start, end = file.extent(branch)
    header_end = source.line_end(file.extent(otherwise)[0])
    kept = source.comments_between(start, header_end)
    lines = [*kept, "# Ray resumes this run if its folder has a checkpoint."]
    source.replace_text(start, header_end, f"{source.newline}{outer}".join(lines))
    for ending in LINE_END.finditer(file.text, header_end, end):
        if file.text.startswith(inner, ending.end()):
            source.replace_text(ending.end(), ending.end() + len(inner) - len(outer), "")


def _restore(job: OldJob, source: Source, use: Use, call: cst.Call, path: cst.Arg) -> None:
    if any(dotted_name(e.keyword) not in _CHANGEABLE for e in call.args if e is not path):
        raise CannotFix("restore is gone, and not all of its arguments can go to a new trainer")
    builders = _builders(job, source)
    if len(builders) != 1:
        raise CannotFix("restore is gone, and it is not plain which trainer to build again")
    ((node, built),) = builders.items()
    helper = helpers.restored(*class_and_backend([built.trainer]))
    trainer = _held_by(source, node, call) or _copied(source, node, call)
    source.replace_use(use, source.helper(helper, call))
    start = source.file.extent(call.args[0])[0]
    is_on_its_own_line = not source.file.text[source.line_start(start) : start].strip()
    gap = source.newline + source.file.text[source.line_start(start) : start]
    if is_on_its_own_line and not re.search("'{3}|\"{3}", trainer):
        margin = source.indentation(source.file.statement_of(node))
        trainer = re.sub(rf"(?:{LINE_END.pattern}){margin}", lambda _: gap, trainer)
    source.replace_text(start, start, f"{trainer},{gap if is_on_its_own_line else ' '}")


def _held_by(source: Source, built: cst.CSTNode, at: cst.CSTNode) -> str | None:
    """The variable that certainly holds the trainer there."""
    file, statement = source.file, source.file.parent(built)
    if not isinstance(statement, cst.Assign):
        return None
    name, line = statement.targets[0].target, file.parent(statement)
    if not isinstance(name, cst.Name) or line is None or file.extent(line) > file.extent(at):
        return None
    is_above = file.parent(line) in set(file.ancestors(at))
    is_seen = source.names.bindings(name.value, at) == source.names.bindings(name.value, name)
    others = (file.statement_of(each) for each in source.names.bindings(name.value, name))
    is_kept = only_value(source, name) or all(
        e in (statement, file.statement_of(at)) for e in others
    )
    return name.value if is_above and is_seen and is_kept else None


def _copied(source: Source, built: cst.CSTNode, at: cst.CSTNode) -> str:
    """The construction's text, if each name in it means the same there, and has its value."""
    file, names = source.file, source.names
    around = set(file.ancestors(at))
    scopes = [names.names_in(scope) for scope in names.scopes_around(built)]
    inside = set(walk(built))
    for name in (use for scope in scopes for use in scope.uses if use in inside):
        bindings = names.bindings(name.value, name)
        if bindings != names.bindings(name.value, at) or not (
            not bindings or any(_has_run(source, each, at, around) for each in bindings)
        ):
            raise CannotFix(f"restore is gone, and the trainer's `{name.value}` is not set here")
    return source.rendered(built)


def _has_run(
    source: Source, binding: cst.CSTNode, at: cst.CSTNode, around: set[cst.CSTNode]
) -> bool:
    file = source.file
    statement = file.statement_of(binding)
    line = file.parent(statement) if isinstance(statement, cst.BaseSmallStatement) else statement
    block = line and file.parent(line)
    is_in_function = file.enclosing(at, cst.FunctionDef) is not None
    is_earlier = file.extent(binding) < file.extent(at) or (block is file.module and is_in_function)
    return is_earlier and (block in around or statement in around)
