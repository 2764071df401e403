"""Finds the code that reads or sets those attributes of a config which a fix changes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

import libcst as cst

from raylint.analysis.queries.effects import calls_by_node
from raylint.analysis.trace.runs import Program
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Const
from raylint.fixing.editor import Editor
from raylint.fixing.effects import quoted_code
from raylint.fixing.readers import Reader, readers_of
from raylint.source.parsing import Site
from raylint.source.tree import dotted_name, walk

_NEVER_A_CONFIG = ("args", "self")
_TAKE_IT_WHOLE = ("ray.", "builtins.dict", "builtins.isinstance", "builtins.type")


def calls_at(program: Program, node: cst.CSTNode) -> list[Call]:
    return [call for run in program.all_runs() for call in calls_by_node(run).get(node, ())]


def member_uses(
    editor: Editor, program: Program, constructions: Sequence[Call], members: str
) -> Iterator[str]:
    """A reason for each place that may use an attribute whose name matches `members`.

    What other files may do is left with the editor.
    """
    objects = {each.result for each in constructions if type(each.result) is not Const}
    if not objects:
        return
    others = "".join(rf"(?<!\b{name})" for name in _NEVER_A_CONFIG)
    elsewhere = rf"{others}\.\s*(?:{members})\b(?!\s*\()"
    editor.only_if_unread(elsewhere)
    is_stored = False
    for reader in readers_of(editor, program, objects.__contains__, elsewhere):
        for attribute in _attributes_from(reader.site):
            if re.fullmatch(f"{members}|__dict__", attribute.attr.value):
                yield _reason(editor, reader.site.at(attribute))
        if is_handed_on(reader):
            yield _reason(editor, reader.shown)
        is_stored |= not (reader.attribute or reader.goes_to("ray.") or reader.only_shows_it)
    for site in _by_name(program, constructions, members, is_stored):
        yield _reason(editor, site)


def is_handed_on(reader: Reader) -> bool:
    """Whether it goes to code that may look at any part of it, as `asdict` does."""
    return bool(reader.callees) and not (reader.goes_to(*_TAKE_IT_WHOLE) or reader.only_shows_it)


def _attributes_from(site: Site) -> Iterator[cst.Attribute]:
    for node in site.file.ancestors(site.node):
        if not isinstance(node, cst.Attribute):
            return
        yield node


def _by_name(
    program: Program, constructions: Sequence[Call], members: str, is_stored: bool
) -> Iterator[Site]:
    """The trace may lose an object in a container, or in the trainer that it is given to."""
    sources = {dotted_name(node) for each in constructions for node in walk(each.site.node)}
    others = {*_NEVER_A_CONFIG, *filter(None, sources)}
    for file in program.files:
        for node in file.nodes if re.search(members, file.text) else ():
            if type(node) is not cst.Attribute or not re.fullmatch(members, node.attr.value):
                continue
            owner, parent = dotted_name(node.value) or "", file.parent(node)
            may_be_it = is_stored or ("." in owner and owner.endswith("_config"))
            if may_be_it and owner not in others and not isinstance(parent, cst.Call):
                yield Site(file, node)


def _reason(editor: Editor, site: Site) -> str:
    where = "" if site.file is editor.file else f" of {os.path.basename(site.file.path)}"
    return f"{quoted_code(site)} on line {site.span.start.row}{where} may need the config as it is"
