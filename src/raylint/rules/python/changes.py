"""Whether anything changes a dataclass field's value in place, so that sharing it matters."""

from __future__ import annotations

import libcst as cst

from raylint.analysis.trace.runs import Program, Run
from raylint.analysis.trace.steps import Field
from raylint.analysis.trace.values import Holder, Unknown, Value
from raylint.knowledge.mutability import CHANGING_METHODS
from raylint.source.parsing import ParsedFile, Site
from raylint.source.tree import dotted_name


def written_change(program: Program, field: Field) -> Site | None:
    """Such as `config.optim.lr = 1` or `self.counts[i] += 1`, whether or not that is run."""
    for file in program.files:
        if f".{field.name}" in file.text and field.owner.node.name.value in file.text:
            for node in file.nodes:
                is_read = type(node) is cst.Attribute and node.attr.value == field.name
                if is_read and is_changed(file, node) and _may_be_of(file, node, field):
                    return Site(file, file.statement_of(node) or node)
    return None


def is_changed(file: ParsedFile, read: cst.CSTNode) -> bool:
    part, parent = read, file.parent(read)
    while isinstance(parent, cst.Attribute | cst.Subscript) and parent.value is part:
        part, parent = parent, file.parent(parent)
    if isinstance(parent, cst.AugAssign):
        return parent.target is part
    if part is read:
        return isinstance(parent, cst.Arg) and dotted_name(parent.keyword or read) == "out"
    if isinstance(parent, cst.Call):
        return isinstance(part, cst.Attribute) and part.attr.value in CHANGING_METHODS
    return isinstance(parent, cst.AssignTarget | cst.AnnAssign | cst.Del) and parent.target is part


def _may_be_of(file: ParsedFile, read: cst.CSTNode, field: Field) -> bool:
    """False for `self.name` in a class that is neither the field's nor derived from it."""
    owner = next((e for e in file.ancestors(read) if isinstance(e, cst.ClassDef)), None)
    if owner is None or dotted_name(read) != f"self.{field.name}" or owner is field.owner.node:
        return True
    bases = ((dotted_name(each.value) or "").rpartition(".")[2] for each in owner.bases)
    return field.owner.node.name.value in bases


def changes_in_run(run: Run, default: Value) -> bool:
    """Whether it is different at the end from what it is now, as after a change by an alias."""
    before = _state(default)
    with run.timeline.at(run.ended):
        return _state(default) != before


def _state(value: Value) -> object:
    if isinstance(value, Holder):
        return {key: each.term for key, each in value.slots.items() if isinstance(key, str)}
    return value.term if type(value) is Unknown else None
