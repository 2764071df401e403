"""Sees that a fix drops, skips, repeats and delays nothing with an effect. Every fix gets this."""

from __future__ import annotations

import re
from collections.abc import Iterator

import libcst as cst

from raylint.analysis.queries.effects import may_have_effect
from raylint.analysis.trace.runs import Program
from raylint.fixing.editor import Editor
from raylint.fixing.plan import CannotFix, Plan, Replaced
from raylint.source.parsing import Site
from raylint.source.tree import walk

_ACTING = (cst.Call, cst.NamedExpr, cst.Await, cst.Yield)
_LONGEST_QUOTE = 40


def review_effects(editor: Editor, program: Program) -> None:
    plan = editor.plan
    written = _squeezed("\0".join(edit.content for edit in dict.fromkeys(plan.edits)))
    removed = _squeezed("\0".join(edit.original for edit in dict.fromkeys(plan.edits)))

    def surplus(site: Site) -> int:
        source = _squeezed(site.file.text[slice(*site.file.extent(site.node))])
        return written.count(source) - removed.count(source)

    def effect_of(site: Site) -> bool:
        is_excused = site.node in plan.accounted_for
        return not is_excused and may_have_effect(program, editor.of(site.file).names, site.node)

    if any(map(_is_printed_as_written, plan.replaced)):
        editor.doubt("it changes the label that an f-string prints for `{...=}`")
    deferred = {site.node for site in plan.deferred}
    for site in _in_replaced_text(plan):
        if site.node not in deferred and surplus(site) < 0 and effect_of(site):
            raise CannotFix(f"it would drop {quoted_code(site)}, which may have an effect")
    for site in filter(effect_of, _acting_in(plan.guarded)):
        if not isinstance(site.node, cst.Call):
            raise CannotFix(f"the guard would skip {quoted_code(site)}, which has an effect")
        editor.doubt(f"the guard would skip {quoted_code(site)}, which may have an effect")
    for site in _acting_in(plan.quoted):
        if surplus(site) > 0 and effect_of(site):
            editor.doubt(f"it repeats {quoted_code(site)}, which may have an effect")
    for site in filter(effect_of, _acting_in(plan.deferred)):
        editor.doubt(f"it changes when {quoted_code(site)} runs, which may have an effect")


def quoted_code(site: Site) -> str:
    source = " ".join(site.source.split())
    return f"`{source if len(source) <= _LONGEST_QUOTE else source[:_LONGEST_QUOTE] + '...'}`"


def _is_printed_as_written(edited: Replaced) -> bool:
    file, start, end = edited
    if not re.search(r"=\s*[!:}]", file.text):
        return False
    fields = (n for n in file.nodes if type(n) is cst.FormattedStringExpression and n.equal)
    return any(first < start <= end < last for first, last in map(file.extent, fields))


def _squeezed(text: str) -> str:
    return re.sub(r"\s+", "", text)


def _acting_in(sites: list[Site]) -> Iterator[Site]:
    for site in dict.fromkeys(sites):
        if not isinstance(site.node, cst.Lambda):
            nodes = walk(site.node, stop_at=(cst.Lambda,))
            yield from (site.at(node) for node in nodes if isinstance(node, _ACTING))


def _in_replaced_text(plan: Plan) -> Iterator[Site]:
    for file, start, end in plan.replaced:
        if not re.search(r"\(|:=|await|yield", file.text[start:end]):
            continue
        for node in file.nodes:
            if (
                type(node) in _ACTING
                and start <= file.extent(node)[0] < file.extent(node)[1] <= end
            ):
                lazy = file.enclosing(node, cst.Lambda)
                if lazy is None or file.extent(lazy)[0] < start:
                    yield Site(file, node)
