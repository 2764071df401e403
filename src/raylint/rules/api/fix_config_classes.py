"""Builds a config from the class that its trainer or Tuner takes."""

from __future__ import annotations

from collections.abc import Callable

import libcst as cst

from raylint.analysis.trace.runs import Program
from raylint.findings import Fix
from raylint.fixing.editor import Editor
from raylint.fixing.members import calls_at, member_uses
from raylint.fixing.plan import CannotFix
from raylint.knowledge import timeline
from raylint.rules.api.configs import ConfigUse, all_configs
from raylint.rules.api.fix_keywords import can_mend, mend_keywords
from raylint.rules.api.fix_names import NewNames, callee_of, repoint
from raylint.rules.api.rejections import Rejection, rejections
from raylint.source.parsing import Site


def may_serve_another_script(program: Program, use: ConfigUse) -> bool:
    """Whether a script that this analysis does not see may need the config's other class."""
    is_own = program.is_script and use.call.site.file is program.file
    return not is_own and use.class_name != "ScalingConfig"


def unmendable_keywords(use: ConfigUse) -> list[str]:
    """Those that the right class would reject, and that can be neither dropped nor renamed."""
    node = use.call.site.node
    return [
        each.keyword
        for each in _rejections(use)
        if each.problem
        or not (isinstance(node, cst.Call) and can_mend(node, [each.keyword], _accepted(use)))
    ]


def _rejections(use: ConfigUse) -> list[Rejection]:
    return rejections(use.right_class, use.call.args, use.job.target)


def _accepted(use: ConfigUse) -> set[str]:
    return timeline.words(use.right_class, "takes", timeline.release_of(use.job.target))


def use_right_class(
    editor: Editor, program: Program, use: ConfigUse, is_suppressed: Callable[[Site], bool]
) -> Fix:
    uses = all_configs(program)

    def may_change(one: ConfigUse) -> bool:
        site = one.call.site
        alike = (each for each in uses if each.call.site == site)
        return (
            site.file is editor.file
            and all(each.is_wrong and each.right_class == one.right_class for each in alike)
            and not unmendable_keywords(one)
            and not is_suppressed(site)
        )

    nested = (e for e in uses if e.outer is use.call and e.is_wrong and e.goes_with_outer)
    wanted = [use, *nested]
    if not all(map(may_change, wanted)):
        raise CannotFix("the other class would not take its arguments, or not suit all of its uses")
    for each in wanted:
        if reason := _use_of_lost_member(editor, program, each):
            raise CannotFix(reason)
    willing = [
        each
        for each in uses
        if may_change(each) and not may_serve_another_script(program, each)
        if not (each.is_wrong and _use_of_lost_member(editor, program, each))
    ]
    changed = repoint(editor, _right_classes(wanted), _right_classes(willing))
    for each in (*wanted, *willing):
        node, keywords = each.call.site.node, [one.keyword for one in _rejections(each)]
        if keywords and isinstance(node, cst.Call) and node.func in changed:
            mend_keywords(editor, program, node, keywords, _accepted(each))
    return editor.safe(f"use {use.right_class}")


def _use_of_lost_member(editor: Editor, program: Program, use: ConfigUse) -> str | None:
    """An attribute that is set on the new class, or on a config in it, may be ignored."""
    release = timeline.release_of(use.job.target)
    old, new = (name.rpartition(".")[0] for name in (use.call.name, use.right_class))
    nested = ("CheckpointConfig", "FailureConfig") if use.class_name == "RunConfig" else ()
    lost: set[str] = set()
    for name in (use.class_name, *nested):
        kept = timeline.words(f"{new}.{name}", "takes", release)
        for verb in ("rejects", "rejects-unless-none"):
            kept -= timeline.words(f"{new}.{name}", verb, release)
        lost |= timeline.words(f"{old}.{name}", "takes", release) - kept
    if not lost:
        return None
    constructions = calls_at(program, use.call.site.node)
    return next(member_uses(editor, program, constructions, "|".join(sorted(lost))), None)


def _right_classes(uses: list[ConfigUse]) -> NewNames:
    return {callee_of(each.call): each.right_class for each in uses}
