"""What the rules about Ray's API have in common."""

from __future__ import annotations

from raylint.findings import Finding
from raylint.knowledge import timeline
from raylint.knowledge.versions import V2_AVAILABLE_FROM, Target
from raylint.rules.catalog import catalog
from raylint.source.parsing import Site
from raylint.source.suppressions import suppressions_in


def is_checked(target: Target) -> bool:
    return target.since(*timeline.OLDEST_CHECKED)


def ray_and_mode(target: Target) -> str:
    """Names the Train mode too, where the release has two."""
    if not target.since(*V2_AVAILABLE_FROM):
        return target.release
    return f"{target.release} with Train {'V2' if target.v2 else 'V1'}"


def is_suppressed(site: Site, code: str) -> bool:
    """A fix that changes several places at once must leave such a one alone."""
    finding = Finding(code, catalog()[code].name, "", site.span)
    return any(each.hides(finding) for each in suppressions_in(site.file.document))
