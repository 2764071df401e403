"""Turns the scalar tensors among metrics into Python numbers."""

from __future__ import annotations

import libcst as cst

from raylint.analysis.queries.cases import alternatives, evaluations
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.values import REST, Dict, Kind, kind_of, options_of
from raylint.findings import Fix
from raylint.fixing.editor import CannotFix, Editor
from raylint.knowledge.libraries.torch import TORCH_COLLECTIVES
from raylint.rules.checkpoints.metrics import Refused, is_scalar, may_be_python_number


def convert_scalars(
    editor: Editor, run: Run, refused: list[Refused], whole: cst.BaseExpression | None
) -> Fix:
    """`whole` is the expression that is reported or returned."""
    for each in refused:
        node = _expression(editor, each, whole)
        if whole is None or (node is not whole and whole not in editor.file.ancestors(node)):
            _require_unread(run, each)
            _require_unchanged(editor, run, each, node)
            editor.only_for(run.side, node)
        values = [value for _, evaluated, value in evaluations(run) if evaluated is node]
        options = [option for value in values for option in alternatives(run, value, run.base)]
        if each.value not in options:
            raise CannotFix
        if not all(is_scalar(option) or kind_of(option) is Kind.NUMBER for option in options):
            raise CannotFix
        if not any(may_be_python_number(run, value, run.base) for value in values):
            editor.append_call(node, ".item()")
        elif editor.names.bindings("float", node):
            raise CannotFix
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
        raise CannotFix
    if isinstance(entry.node, cst.DictElement | cst.Arg):
        return entry.node.value
    assignment = editor.file.statement_of(entry.node)
    if isinstance(assignment, cst.Assign) and len(assignment.targets) == 1:
        return assignment.value
    raise CannotFix


def _require_unchanged(editor: Editor, run: Run, refused: Refused, node: cst.CSTNode) -> None:
    """A number that is taken from the tensor would miss a later change in place."""
    for call in run.calls():
        changed = call.args.first if call.name in TORCH_COLLECTIVES else None
        if call.method.endswith("_"):
            changed = call.receiver
        if refused.value in options_of(changed):
            file = call.site.file
            if file is not editor.file or file.extent(call.site.node) > file.extent(node):
                raise CannotFix


def _require_unread(run: Run, refused: Refused) -> None:
    """Code that takes the tensor out of its dict again may need it to be one, except to show it."""
    for frame, node, value in evaluations(run):
        parent = frame.scope.file.parent(node) if type(value) is Dict else None
        is_holder = type(value) is Dict and any(
            refused.value in options_of(item) for item in value.slots.values()
        )
        if not is_holder:
            continue
        if isinstance(parent, cst.Subscript) and parent in frame.values:
            is_shown = isinstance(frame.scope.file.parent(parent), cst.FormattedStringExpression)
            if refused.value in options_of(frame.values[parent]) and not is_shown:
                raise CannotFix
        if isinstance(parent, cst.Attribute) and parent.attr.value not in ("update", "keys"):
            raise CannotFix
