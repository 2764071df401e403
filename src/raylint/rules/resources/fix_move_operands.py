"""Moves the tensors of one expression to the worker's GPU."""

from __future__ import annotations

import libcst as cst

from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Call
from raylint.findings import Fix
from raylint.fixing.editor import Editor
from raylint.fixing.imports import name_for
from raylint.fixing.in_place import outputs_of
from raylint.fixing.plan import CannotFix
from raylint.knowledge.libraries.ray import GET_DEVICE
from raylint.rules.resources.mixed_devices import Mismatch


def move_operands(editor: Editor, mismatch: Mismatch) -> Fix:
    if not mismatch.is_on_every_visit:
        raise CannotFix("the same code is also given values that must not be moved")
    for value, site in mismatch.strays:
        node = site.node if site is not None and site.file is editor.file else None
        if not isinstance(node, cst.BaseExpression):
            raise CannotFix("the tensor is not written where it could be moved")
        if type(step := mismatch.step) is Call and value in outputs_of(step):
            raise CannotFix("the call writes to the tensor, and would write to a copy")
        editor.only_for(Side.WORKER, node)
        editor.append_call(node, f".to({name_for(editor, GET_DEVICE, node)}())")
    return editor.safe("move it to get_device()")
