"""Applies a file's suppression comments to its findings, and finds the comments that are unused."""

from __future__ import annotations

from raylint.findings import Finding
from raylint.rules.catalog import catalog
from raylint.source.document import Document
from raylint.source.suppressions import Suppression, selects, suppressions_in


def unsuppressed(
    document: Document, findings: list[Finding], reports_unused: bool, honours_noqa: bool
) -> list[Finding]:
    comments = suppressions_in(document)
    hidden = [each for each in findings if any(comment.hides(each) for comment in comments)]
    active = [comment for comment in comments if honours_noqa or not comment.is_noqa]
    shown = without(findings, hidden)
    shown += (each for each in hidden if not any(comment.hides(each) for comment in active))
    if reports_unused and not any(each.code == "RAY001" for each in findings):
        unused = filter(None, (_unused(comment, findings) for comment in comments))
        shown += (each for each in unused if not any(_excuses(comment, each) for comment in active))
    return shown


def without(findings: list[Finding], hidden: list[Finding]) -> list[Finding]:
    """The other findings. One that shares its fix with a hidden finding loses that fix."""
    gone = set(hidden)
    protected = {each.fix.edits for each in hidden if each.fix is not None}
    return [
        each._replace(fix=None) if each.fix is not None and each.fix.edits in protected else each
        for each in findings
        if each not in gone
    ]


def _excuses(comment: Suppression, unused: Finding) -> bool:
    return comment.hides(unused) and not {"RAY002", unused.name}.isdisjoint(comment.selectors or ())


def _unused(comment: Suppression, findings: list[Finding]) -> Finding | None:
    rule = catalog()["RAY002"]
    hidden = [each for each in findings if comment.hides(each)]
    idle = [
        selector
        for selector in comment.selectors or ()
        if (selector.startswith("RAY") or not comment.is_noqa)
        and selector not in (rule.code, rule.name)
        if not any(selects(selector, each) for each in hidden)
    ]
    if not idle:
        return None
    is_all_idle = len(idle) == len(comment.selectors or ())
    remedy = "remove it" if is_all_idle else "take that out of it, and keep the rest"
    message = f"this comment suppresses {', '.join(idle)}, which is not reported here; {remedy}"
    return Finding(rule.code, rule.name, message, comment.span)
