"""Moves the tensors of one expression to the worker's GPU."""

from __future__ import annotations

import libcst as cst

from raylint.analysis.trace.runs import Side
from raylint.findings import Fix
from raylint.fixing.editor import CannotFix, Editor
from raylint.fixing.imports import name_for
from raylint.knowledge.libraries.ray import GET_DEVICE
from raylint.rules.resources.mixed_devices import Mismatch


def move_operands(editor: Editor, mismatch: Mismatch) -> Fix:
    if not mismatch.is_on_every_visit:
        raise CannotFix
    for _, site in mismatch.strays:
        node = site.node if site is not None and site.file is editor.file else None
        if not isinstance(node, cst.BaseExpression):
            raise CannotFix
        editor.only_for(Side.WORKER, node)
        editor.append_call(node, f".to({name_for(editor, GET_DEVICE, node)}())")
    return editor.safe("move it to get_device()")
