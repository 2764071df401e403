"""Has a rule build its fix, and puts that through the checks which need the trace."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from raylint.analysis.syntax.lexical import FileNames
from raylint.analysis.trace.logic import TooComplex
from raylint.analysis.trace.runs import Program, Run
from raylint.engine.results import Need
from raylint.findings import Fix
from raylint.fixing.editor import Editor
from raylint.fixing.effects import review_effects
from raylint.fixing.plan import CannotFix
from raylint.rules.base import RuleFinding
from raylint.source.parsing import ParsedFile


class Proposal(NamedTuple):
    fix: Fix | None = None
    needs: tuple[Need, ...] = ()
    withheld: str = ""
    """Why there is no fix, or why one that would be safe is not."""


def propose(
    found: RuleFinding, program: Program, run: Run, names_of: Callable[[ParsedFile], FileNames]
) -> Proposal:
    if found.fixer is None:
        return Proposal()
    editor = Editor(names_of(found.site.file), names_of)
    run.timeline.go_to(found.time)
    try:
        with run.logic.exactly():
            fix = found.fixer(editor)
            review_effects(editor, program)
    except CannotFix as refusal:
        return Proposal(withheld=refusal.reason)
    except TooComplex:
        return Proposal(withheld="the conditions are too complex to show that a fix is right")
    plan = editor.plan
    needs = [Need(*each) for each in dict.fromkeys(plan.unread)]
    for (file, function), (side, callers, is_private) in plan.functions.items():
        entry = program.file.path if is_private else ""
        needs.append(Need(file.path, callers, "", False, file.key(function), side.value, entry))
    if plan.doubts and fix.applicability == "safe":
        return Proposal(fix._replace(applicability="unsafe"), tuple(needs), plan.doubts[0])
    return Proposal(fix, tuple(needs))
