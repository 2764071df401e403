"""Turns the scalar tensors among metrics into Python numbers."""

from __future__ import annotations

from collections.abc import Hashable

import libcst as cst

from raylint.analysis.queries.cases import alternatives, evaluations
from raylint.analysis.trace.logic import TRUE
from raylint.analysis.trace.provenance import reachable
from raylint.analysis.trace.runs import Program, Run
from raylint.analysis.trace.values import REST, Dict, Kind, Seq, Value, fixed, kind_of
from raylint.findings import Fix
from raylint.fixing.editor import Editor
from raylint.fixing.in_place import writes_to
from raylint.fixing.plan import CannotFix
from raylint.fixing.readers import Reader, reader_at, readers_of
from raylint.rules.checkpoints.metrics import Refused, is_scalar, may_be_python_number
from raylint.source.parsing import Site


def convert_scalars(
    editor: Editor,
    program: Program,
    run: Run,
    refused: list[Refused],
    whole: cst.BaseExpression | None,
) -> Fix:
    """`whole` is the expression that is reported or returned."""
    for each in refused:
        node = _expression(editor, each, whole)
        if whole is None or (node is not whole and whole not in editor.file.ancestors(node)):
            _require_unread(editor, program, run, each, node)
            _require_unchanged(editor, run, each, node)
            editor.only_for(run.side, node)
        values = [value for _, evaluated, value in evaluations(run) if evaluated is node]
        options = [option for value in values for option in alternatives(run, value, run.base)]
        if each.value not in options:
            raise CannotFix
        if not all(is_scalar(option) or kind_of(option) is Kind.NUMBER for option in options):
            raise CannotFix("it is not known to be a single number")
        if not any(may_be_python_number(run, value, run.base) for value in values):
            editor.append_call(node, ".item()")
        else:
            editor.wrap(node, "float(", ")")
    return editor.safe("convert it to a Python number")


def _expression(
    editor: Editor, refused: Refused, whole: cst.BaseExpression | None
) -> cst.BaseExpression:
    """The expression that puts it where it is."""
    if not refused.keys and whole is not None:
        return whole
    entry = refused.entry
    if entry is None or entry.file is not editor.file or REST in refused.keys:
        raise CannotFix("the place where it is put among the metrics is not in this file")
    if isinstance(entry.node, cst.DictElement | cst.Arg):
        return entry.node.value
    assignment = editor.file.statement_of(entry.node)
    if isinstance(assignment, cst.Assign) and len(assignment.targets) == 1:
        return assignment.value
    raise CannotFix


def _require_unchanged(editor: Editor, run: Run, refused: Refused, node: cst.CSTNode) -> None:
    """A number that is taken from the tensor would miss a later change in place."""
    for file, write in writes_to(run, refused.value):
        if file is not editor.file or file.extent(write) > file.extent(node):
            raise CannotFix("the tensor is changed in place after it is put in the dict")


def _require_unread(
    editor: Editor, program: Program, run: Run, refused: Refused, node: cst.CSTNode
) -> None:
    """Code that takes the tensor out of its dict again may need it to be one, except to show it."""
    entry = refused.entry
    evaluated = (each for one in program.all_runs() for each in evaluations(one))
    tensors = {
        o for _, at, value in evaluated if at is node for o in alternatives(run, value, TRUE)
    }

    def contents(value: Value) -> list[Value]:
        items = value.slots.values() if isinstance(value, Dict | Seq) else ()
        return [option for item in items for option in alternatives(run, item, TRUE)]

    def holds_it(value: Value) -> bool:
        held = (each for each in reachable([value], contents) if type(each) is Dict)
        direct = (each for each in held if not tensors.isdisjoint(contents(each)))
        return any(_set_by(each, refused.keys[-1], entry) for each in direct)

    for reader in readers_of(editor, program, holds_it):
        if not _takes_a_number_too(editor, reader, refused):
            raise CannotFix(reader.reason)


def _set_by(dictionary: Value, key: Hashable, changed: Site | None) -> bool:
    """False for a dict that was given the same tensor by an expression of its own."""
    entry = dictionary.entries.get(key) if type(dictionary) is Dict else None
    is_own = entry is not None and isinstance(entry.node, cst.DictElement)
    return not is_own or entry == changed


def _takes_a_number_too(editor: Editor, reader: Reader, refused: Refused) -> bool:
    parent, frame = reader.parent, reader.frame
    if reader.only_shows_it or reader.goes_to(
        "ray.", "builtins.dict", "builtins.len", "dict.update"
    ):
        return True
    if isinstance(parent, cst.Subscript):
        if isinstance(reader.site.file.parent(parent), cst.AssignTarget):
            return True
        index = parent.slice[0].slice
        key = frame.values.get(index.value) if frame and isinstance(index, cst.Index) else None
        # An outer key gives the inner dict, which is followed in its turn.
        if fixed(key) is not None and fixed(key) != refused.keys[-1]:
            return True
        entry = reader_at(editor, reader.site.at(parent), reader.run, frame)
        return entry.only_shows_it or entry.goes_to("builtins.float", "builtins.int")
    is_copied = isinstance(parent, cst.StarredDictElement | cst.DictElement | cst.Element)
    return (is_copied and frame is not None) or reader.attribute in ("update", "keys", "copy")
