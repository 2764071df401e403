"""Mends the keyword arguments that Ray rejects."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import libcst as cst

from raylint.analysis.trace.runs import Program
from raylint.findings import Fix
from raylint.fixing.editor import Editor
from raylint.fixing.members import calls_at, member_uses
from raylint.fixing.plan import CannotFix
from raylint.knowledge.migration import COSMETIC_KEYWORDS, RENAMED_KEYWORDS
from raylint.source.tree import dotted_name, walk

_ABSOLUTE = frozenset(
    {"abspath", "realpath", "resolve", "absolute", "getcwd", "cwd", "home", "mkdtemp", "gettempdir"}
)


def keyword_argument(call: cst.Call, keyword: str) -> cst.Arg | None:
    return next((each for each in call.args if dotted_name(each.keyword) == keyword), None)


def can_mend(call: cst.Call, keywords: Iterable[str], accepted: set[str]) -> bool:
    """Whether each keyword can be dropped, or given a new name that is `accepted`."""
    arguments = [keyword_argument(call, keyword) for keyword in keywords]
    return all(
        each is not None and (_is_droppable(each) or _new_keyword(call, each) in accepted)
        for each in arguments
    )


def _is_droppable(argument: cst.Arg) -> bool:
    if any(isinstance(each, cst.NamedExpr) for each in walk(argument.value)):
        return False
    is_none = dotted_name(argument.value) == "None"
    return is_none or dotted_name(argument.keyword) in COSMETIC_KEYWORDS


def _new_keyword(call: cst.Call, argument: cst.Arg) -> str | None:
    new = RENAMED_KEYWORDS.get(dotted_name(argument.keyword) or "")
    may_be_given = any(each.star for each in call.args) or keyword_argument(call, new or "")
    return None if may_be_given else new


def mend_keywords(
    editor: Editor, program: Program, call: cst.Call, keywords: list[str], accepted: set[str]
) -> Fix:
    for keyword in keywords:
        if keyword_argument(call, keyword) is None:
            raise CannotFix(f"`{keyword}` is not written in this call, and other code may need it")
        if not can_mend(call, [keyword], accepted):
            raise CannotFix(f"dropping `{keyword}` would lose what it does, and no rename fits")
    for reason in member_uses(editor, program, calls_at(program, call), "|".join(keywords)):
        editor.doubt(reason)
    dropped, changes = [], []
    for argument in call.args:
        if argument.keyword is None or argument.keyword.value not in keywords:
            continue
        if _is_droppable(argument):
            dropped.append(argument)
            changes.append(f"remove {argument.keyword.value}")
        elif new := _new_keyword(call, argument):
            editor.replace(argument.keyword, new)
            if new == "storage_path":
                _check_storage(editor, call, argument)
            changes.append(f"rename {argument.keyword.value} to {new}")
    remove_arguments(editor, call, dropped)
    return editor.safe(" and ".join(changes))


def _check_storage(editor: Editor, call: cst.Call, argument: cst.Arg) -> None:
    """`local_dir` could be relative, and was only a staging place beside an `upload_dir`."""
    syncing = keyword_argument(call, "sync_config")
    if syncing is not None and "upload_dir" in editor.names.words:
        raise CannotFix("the results go to an upload_dir, which must become the storage_path")
    if not _is_judged(editor, argument.value):
        editor.doubt("storage_path must be absolute, and this path is not known to be")


def _is_judged(editor: Editor, path: cst.BaseExpression, depth: int = 3) -> bool:
    """Whether it is absolute, or so fixed that a relative one is found and mended afterwards."""
    if isinstance(path, cst.FormattedString):
        first = path.parts[0] if path.parts else None
        start = first.expression if isinstance(first, cst.FormattedStringExpression) else None
        return start is None or _is_judged(editor, start, depth)
    if isinstance(path, cst.BinaryOperation):
        return _is_judged(editor, path.left, depth)
    if isinstance(path, cst.Call):
        name = dotted_name(path.func) or getattr(getattr(path.func, "attr", None), "value", "")
        last = name.rpartition(".")[2]
        passes_on = last in ("join", "str", "Path", "fspath", "expanduser") and bool(path.args)
        return last in _ABSOLUTE or (passes_on and _is_judged(editor, path.args[0].value, depth))
    if isinstance(path, cst.Name) and depth:
        statements = map(editor.file.statement_of, editor.names.bindings(path.value, path))
        values = [each.value if isinstance(each, cst.Assign) else None for each in statements]
        return bool(values) and all(v and _is_judged(editor, v, depth - 1) for v in values)
    return isinstance(path, cst.SimpleString | cst.ConcatenatedString)


def remove_arguments(editor: Editor, call: cst.Call, dropped: Sequence[cst.Arg]) -> None:
    """Those that end a line's arguments go in one edit, as each would take the comma between."""
    extent, text = editor.file.extent, editor.file.text
    first = len(call.args)
    while first and call.args[first - 1] in dropped:
        first -= 1
    ending = call.args[first:]
    if len(ending) > 1:
        start = extent(call.args[first - 1])[1] if first else extent(ending[0])[0]
        end = extent(ending[-1])[1]
        if "#" not in text[start:end] and (first or "," not in text[end : extent(call)[1]]):
            editor.replace_text(start, end, "")
            dropped = dropped[: -len(ending)]
    for argument in dropped:
        editor.remove_argument(call, argument)


def gather_metrics(editor: Editor, call: cst.Call, metrics: list[str]) -> Fix:
    """Turns `report(loss=x, **more)` into `report({"loss": x, **more})`."""
    gathered = [a for a in call.args if a.star == "**" or dotted_name(a.keyword) in metrics]
    if not gathered:
        raise CannotFix("the metrics are not written in this call")
    if gathered != list(call.args[: len(gathered)]):
        raise CannotFix("another argument stands before a metric, and would have to be moved")
    if keyword_argument(call, "metrics") is not None:
        raise CannotFix("the call has a `metrics` argument already")
    if len(call.args) == 1 and gathered[0].star:
        editor.replace(gathered[0], editor.source(gathered[0].value))
        return editor.safe("pass the metrics as a dict")
    extent, text = editor.file.extent, editor.file.text
    start, end = extent(gathered[0])[0], extent(gathered[-1])[1]
    is_one_a_line = not text[editor.line_start(start) : start].strip()
    hugs_parentheses = is_one_a_line and len(gathered) == len(call.args)
    if hugs_parentheses:
        opening = text.index("(", editor.file.outer_extent(call.func)[1]) + 1
        editor.replace_text(opening, opening, "{")
        end = extent(call)[1] - 1
    for argument in gathered:
        first = extent(argument)[0]
        brace = "{" if first == start and not hugs_parentheses else ""
        if argument.keyword is not None:
            key = f"{brace}{_quoted_key(editor, argument.keyword)}: "
            editor.replace_text(first, editor.file.outer_extent(argument.value)[0], key)
        elif brace:
            editor.replace_text(first, first, brace)
    editor.replace_text(end, end, "}")
    return editor.safe("pass the metrics as a dict")


def _quoted_key(editor: Editor, keyword: cst.Name) -> str:
    if editor.file.enclosing(keyword, cst.FormattedString) is not None:
        raise CannotFix("the call is inside an f-string")
    return editor.quoted(keyword.value)
