"""Puts the worker's own device in place of a numbered one."""

from __future__ import annotations

import libcst as cst

from raylint.analysis.trace.runs import Program, Side
from raylint.findings import Fix
from raylint.fixing.editor import Editor
from raylint.fixing.imports import name_for
from raylint.fixing.plan import CannotFix
from raylint.fixing.readers import readers_of
from raylint.knowledge.libraries.ray import GET_DEVICE
from raylint.rules.resources.indexes import Fault, WrongDevice
from raylint.source.tree import walk

_NEEDS_A_STRING = (
    *(cst.Attribute, cst.Subscript, cst.BinaryOperation),
    *(cst.Comparison, cst.ComparisonTarget),
)


def use_own_device(editor: Editor, program: Program, wrong: WrongDevice) -> Fix:
    if wrong.written is None or wrong.written.file is not editor.file:
        raise CannotFix("the device is named outside the worker's code")
    node = wrong.written.node
    is_at_the_call = wrong.call.site.file is editor.file and node in walk(wrong.call.site.node)
    is_entry = isinstance(editor.file.parent(node), cst.DictElement)
    if not (is_at_the_call or is_entry or isinstance(node, cst.Call | cst.SimpleString)):
        raise CannotFix("the number may have other uses")
    if isinstance(node, cst.SimpleString) and not is_at_the_call:
        for reader in readers_of(editor, program, lambda each: each.site == wrong.written):
            if isinstance(reader.parent, _NEEDS_A_STRING):
                raise CannotFix(reader.reason)
    editor.only_for(Side.WORKER, node)
    device = f"{name_for(editor, GET_DEVICE, node)}()"
    is_a_map = wrong.fault is Fault.SPREAD
    editor.replace(node, f"{{{editor.quoted('')}: {device}}}" if is_a_map else device)
    return editor.unsafe("use get_device()")
