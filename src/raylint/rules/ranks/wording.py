"""Phrases about ranks that are out of step."""

from __future__ import annotations

from raylint.analysis.queries.ranks import lanes_reaching
from raylint.analysis.trace.runs import Run
from raylint.rules.base import Cause
from raylint.rules.ranks.divergence import Divergence
from raylint.source.parsing import Site
from raylint.source.tree import dotted_name


def who_reaches(run: Run, divergence: Divergence) -> str:
    lanes = lanes_reaching(run, divergence.sync.path)
    if lanes == [0]:
        return "only rank 0 reaches"
    return "rank 0 never reaches" if 0 not in lanes else "the ranks do not all reach"


def the_sync_point(divergence: Divergence) -> str:
    """`this report()`, or `the report() in save()` when a helper makes the call."""
    governed, sync = divergence.governed, divergence.sync
    if governed.site == sync.site:
        return f"this {sync.label}"
    helper = dotted_name(getattr(governed.site.node, "func", None))
    return f"the {sync.label} in {helper}()" if helper else f"the {sync.label} in this call"


def divergence_causes(divergence: Divergence, label: str) -> list[Cause]:
    guard, sync = divergence.guard.site, divergence.sync
    condition = Site(guard.file, getattr(guard.node, "test", guard.node))
    behind = sync.site if divergence.governed.site != sync.site else None
    return [(condition, label), (behind, f"every rank must come to this {sync.label}")]
