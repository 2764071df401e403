"""Gives a checkpoint, and the files that are saved for it, a fresh folder in place of /tmp."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

import libcst as cst

from raylint.analysis.queries.cases import evaluations
from raylint.analysis.queries.reports import ReportedFolder
from raylint.analysis.trace.logic import RANK, Formula
from raylint.analysis.trace.paths import start_of
from raylint.analysis.trace.runs import Program, Run
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import (
    Api,
    Function,
    Text,
    Unknown,
    Value,
    fixed,
    made_by,
    options_of,
)
from raylint.findings import Fix
from raylint.fixing.editor import Editor
from raylint.fixing.imports import name_for
from raylint.fixing.plan import CannotFix
from raylint.knowledge.checkpoints import CHECKPOINT_MAKERS, GET_TEMP_DIR, TEMP
from raylint.rules.checkpoints.folders import file_writes, name_within, readable, spelling
from raylint.source.tree import walk

_SAVES = re.compile(r"save|dump|export|write")
_TEMP_FOLDER = r"gettempdir|(?<![\w.])/tmp\b(?!/ray\b)|TMPDIR|[$%]\{?TE?MP\b"
_FROM_ELSEWHERE = "a file of the checkpoint gets its folder in another function or module"
_ONLY_NAMES_A_PATH = re.compile(
    r"os\.path\.(join|abspath|dirname|normpath)|os\.(fspath|makedirs)|pathlib\.|logging\."
    r"|path\.(joinpath|mkdir|resolve|absolute|as_posix)|builtins\.(str|print)|str\."
)


def use_fresh_folder(editor: Editor, program: Program, run: Run, reported: ReportedFolder) -> Fix:
    """Every call that touches the checkpoint's files must be seen to move along."""
    making = reported.making
    uses = list(_uses_of_temp(run))
    writers = {write.call for write in file_writes(run)}
    saves = [use for use in uses if use[0] in writers or _SAVES.search(_last_name(use[0]))]
    on_first_rank = run.logic.both(making.path, run.logic.lanes[0])
    if not run.logic.implies(on_first_rank, run.logic.any_of(call.path for call, _ in saves)):
        raise CannotFix("the calls that save the checkpoint's files were not all found")
    moved = [*saves, *_later_uses(uses, saves), (making, reported.folder)]
    origins = [made_by(start_of(path), GET_TEMP_DIR) for _, path in moved]
    if not saves or None in origins:
        raise CannotFix("the temp folder does not always come from gettempdir()")
    _require_no_handover(run, moved, saves)
    _require_no_other_reader(program, moved)
    _require_no_unseen_reader(editor, program, saves)
    _doubt_older_files(editor, run, making, uses, saves)
    sites = {origin.site for origin in origins if origin is not None}
    staying = [path for call, path in uses if all(call is not each for each, _ in moved)]
    staying += _stored_outside(run)
    shared = {origin.site for path in staying if (origin := start_of(path).made_by)}
    own = {call.site: call for call in run.calls(GET_TEMP_DIR) if call.site not in shared}
    if len(sites) == 1 and len(set(origins)) == 1 and (site := min(sites)) in own:
        if site.file is not editor.file:
            raise CannotFix(_FROM_ELSEWHERE)
        editor.only_for(run.side, site.node)
        editor.replace(site.node, _new_folder(editor, site.node))
    else:
        spots = [_spot(call, path, making, own.values()) for call, path in moved]
        _share_variable(editor, run, list(dict.fromkeys(spots)))
    return editor.safe("save into a fresh folder")


def _last_name(call: Call) -> str:
    return call.method or call.name.rpartition(".")[2]


def _uses_of_temp(run: Run) -> Iterator[tuple[Call, Value]]:
    """The outside calls that are given the temp folder, or a path in it."""
    for call in run.calls():
        if type(call.callee) is Function or _ONLY_NAMES_A_PATH.match(call.name):
            continue
        for given in (call.receiver, *call.args.values):
            for path in options_of(given):
                if name_within(TEMP, spelling(path)) is not None:
                    yield call, path


def _later_uses(
    uses: list[tuple[Call, Value]], saves: list[tuple[Call, Value]]
) -> Iterator[tuple[Call, Value]]:
    """What reads or removes a file once it is saved, through the very same path."""
    saved = set()
    for call, path in uses:
        if (call, path) in saves:
            saved.add(path)
        elif path in saved and spelling(path) != TEMP:
            yield call, path


def _require_no_handover(
    run: Run, moved: list[tuple[Call, Value]], saves: list[tuple[Call, Value]]
) -> None:
    """A node's ranks share the temp folder, but each gets a fresh one of its own."""
    logic, (making, _) = run.logic, moved[-1]
    for call, path in saves:
        same_file = logic.any_of(c.path for c, each in saves if spelling(each) == spelling(path))
        is_left_out = _ranks_on(run, call.path) - _ranks_on(run, making.path)
        is_redundant = not path.variance & RANK and _ranks_on(run, same_file) >= _ranks_on(
            run, making.path
        )
        if is_left_out and not is_redundant:
            raise CannotFix("one rank reports files that others save, which a fresh folder lacks")
        users = (c for c, each in moved if each is path and c is not making)
        if any(_ranks_on(run, each.path) - _ranks_on(run, same_file) for each in users):
            raise CannotFix("one rank uses a file that another saves, which a fresh folder lacks")


def _ranks_on(run: Run, path: Formula) -> set[int]:
    count = run.job.worker_count if run.job is not None else None
    lanes = enumerate(run.logic.lanes[: count or None])
    return {rank for rank, lane in lanes if run.logic.possible(path, lane)}


def _stored_outside(run: Run) -> Iterator[Value]:
    """The paths in the temp folder that are left for unseen code, as in `os.environ`."""
    for frame, node, value in evaluations(run):
        statement = frame.scope.file.parent(node)
        for each in statement.targets if isinstance(statement, cst.Assign) else ():
            is_part = isinstance(each.target, cst.Subscript | cst.Attribute)
            owner = frame.values.get(getattr(each.target, "value", node)) if is_part else None
            is_outside = type(owner) in (Api, Unknown) or (
                owner and owner.type_name == "os.environ"
            )
            if is_outside and name_within(TEMP, spelling(value)) is not None:
                yield value


def _require_no_other_reader(program: Program, moved: list[tuple[Call, Value]]) -> None:
    files, movers = {spelling(path) for _, path in moved} - {TEMP}, {call for call, _ in moved}
    for run in program.all_runs():
        for call, path in _uses_of_temp(run):
            is_moved = any(call.site == mover.site for mover in movers)
            is_whole = call.name in CHECKPOINT_MAKERS and spelling(path) == TEMP
            is_concerned = is_whole or spelling(path) in files
            if is_concerned and not is_moved:
                raise CannotFix(
                    f"line {call.site.span.start.row} uses the same files in the temp folder"
                )


def _require_no_unseen_reader(
    editor: Editor, program: Program, saves: list[tuple[Call, Value]]
) -> None:
    """Code that never ran here, and other scripts, can find a file by its name or its folder."""
    files = (readable(name_within(TEMP, spelling(path)) or "") for _, path in saves)
    stems = {max(re.split(r"[*/]", name), key=len) for name in files} - {""}
    name, temp = "|".join(map(re.escape, sorted(stems))) or "(?!)", _TEMP_FOLDER
    on_one_line = (
        rf"(?m:^(?!.*(?:{_SAVES.pattern}))(?=.*(?:load|open))(?=.*(?:{temp})).*(?:{name}))"
    )
    # Another training script that saves under the same name has a checkpoint of its own.
    in_temp = rf"(?s:\A(?!.*from_directory).*(?:{temp}))"
    by_name = rf"(?s:\A(?!.*(?:from|as|to)_directory).*(?:{name}))"
    editor.only_if_unread(f"{on_one_line}|{in_temp}|{by_name}", in_whole_project=True)
    ran = {
        frame.function.node for run in program.all_runs() for frame in run.frames if frame.function
    }
    for node in editor.file.nodes:
        if type(node) is cst.FunctionDef and node not in ran:
            source = editor.file.source_of(node)
            if re.search(name, source) and re.search(temp, source):
                raise CannotFix(f"`{node.name.value}` may read the same files in the temp folder")


def _doubt_older_files(
    editor: Editor,
    run: Run,
    making: Call,
    uses: list[tuple[Call, Value]],
    saves: list[tuple[Call, Value]],
) -> None:
    """The shared folder also held what was written at other times, which a fresh one lacks."""
    on_first_rank = run.logic.both(making.path, run.logic.lanes[0])
    repeats = bool(making.context.loops) or sum(c.site == making.site for c in run.calls()) > 1
    for name in {spelling(path) for _, path in saves} if repeats else ():
        paths = (call.path for call, path in saves if spelling(path) == name)
        if not run.logic.implies(on_first_rank, run.logic.any_of(paths)):
            editor.doubt(
                "a file that is saved only at times would be missing from other checkpoints"
            )
    if any(
        "a" in str(fixed(c.args.get("mode", 1), "")) for c, _ in uses if _last_name(c) == "open"
    ):
        editor.doubt("a file that is appended to would be missing from the checkpoint")


def _spot(call: Call, path: Value, making: Call, own: Iterable[Call]) -> cst.CSTNode:
    """The expression, in the checkpoint's own function, by which a call gets the temp folder."""
    start = start_of(path)
    step = call.seen_from(making.frame)
    for node in walk(step.site.node) if step is not None else ():
        value = making.frame.values.get(node)
        is_string = value is start or (
            type(value) is Text and value.parts == (start,) and not value.is_path
        )
        if is_string:
            return node
    origin = start.made_by
    if origin is not None and origin in own and origin.frame is making.frame:
        return origin.site.node
    raise CannotFix(_FROM_ELSEWHERE)


def _share_variable(editor: Editor, run: Run, spots: list[cst.CSTNode]) -> None:
    file = editor.file
    first = min(spots, key=file.extent)
    lineages = [set(file.ancestors(spot)) for spot in spots]
    statement = first
    for parent in file.ancestors(first):
        if isinstance(parent, cst.IndentedBlock) and all(parent in each for each in lineages):
            break
        statement = parent
    else:
        raise CannotFix("the saves and the checkpoint are not in one block")
    editor.only_for(run.side, first)
    name = editor.fresh_name("checkpoint_dir")
    editor.insert_before(statement, f"{name} = {_new_folder(editor, statement)}")
    for spot in spots:
        editor.replace(spot, name)


def _new_folder(editor: Editor, at: cst.CSTNode) -> str:
    return f"{name_for(editor, 'tempfile.mkdtemp', at)}()"
