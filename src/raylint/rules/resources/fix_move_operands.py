"""Moves the tensors of one expression to the worker's GPU."""

from __future__ import annotations

import libcst as cst

from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Call, Step
from raylint.analysis.trace.values import Value, exact_items, options_of
from raylint.findings import Fix
from raylint.fixing.editor import CannotFix, Editor
from raylint.fixing.imports import name_for
from raylint.knowledge.libraries.ray import GET_DEVICE
from raylint.rules.resources.mixed_devices import Mismatch


def move_operands(editor: Editor, mismatch: Mismatch) -> Fix:
    if not mismatch.is_on_every_visit:
        raise CannotFix("the same code is also given values that must not be moved")
    for value, site in mismatch.strays:
        node = site.node if site is not None and site.file is editor.file else None
        if not isinstance(node, cst.BaseExpression):
            raise CannotFix("the tensor is not written where it could be moved")
        if value in _outputs(mismatch.step):
            raise CannotFix("the call writes to the tensor, and would write to a copy")
        editor.only_for(Side.WORKER, node)
        editor.append_call(node, f".to({name_for(editor, GET_DEVICE, node)}())")
    return editor.safe("move it to get_device()")


def _outputs(step: Step) -> list[Value]:
    """The arguments that a torch function changes in place."""
    if type(step) is not Call:
        return []
    given = [step.args.keywords.get("out")]
    if step.name.endswith("_") and step.receiver is None:
        given.append(step.args.first)
    if step.name.endswith(("batch_norm", "instance_norm")):
        given += [step.args.get("running_mean", 1), step.args.get("running_var", 2)]
    items = [item for each in given if each for item in exact_items(each) or [each]]
    return [*items, *(option for item in items for option in options_of(item))]
