"""Which findings call for a whole job to be migrated, and what came of that, as plain data."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, NamedTuple

from raylint.findings import Finding, Related, Span, span_from_json
from raylint.knowledge.versions import V2_DEFAULT_FROM, Pin, Version
from raylint.project.pins.inline import inline_pins
from raylint.project.pins.ranges import newest_ray
from raylint.project.pins.search import PinSearch
from raylint.rules.catalog import LOST_METRICS, REFUSED_BY_RAY

if TYPE_CHECKING:
    from raylint.engine.checker import Checker

WHOLLY_OR_NOT = "its job is migrated wholly or not at all"


class Blocker(NamedTuple):
    span: Span
    reason: str
    before: str
    after: str


class Migration(NamedTuple):
    """Of the scripts that share old code, and so can only change together."""

    scripts: tuple[str, ...]
    blockers: tuple[Blocker, ...]
    cautions: tuple[Related, ...]
    version: Version
    old_pins: tuple[Pin, ...] | None
    """Those that shut the new Ray out. None if the project is on it already."""


def migration_from_json(data: list[Any]) -> Migration:
    scripts, blockers, cautions, version, pins = data
    return Migration(
        tuple(scripts),
        tuple(Blocker(span_from_json(span), *texts) for span, *texts in blockers),
        tuple(Related(span_from_json(span), text) for span, text in cautions),
        tuple(version),
        pins if pins is None else tuple(Pin(e[0], e[1], span_from_json(e[2])) for e in pins),
    )


def calls_for_migration(checker: Checker, finding: Finding) -> bool:
    """Someone who selects only some of the rules about Ray's API gets their fixes one by one."""
    path = finding.span.path
    if finding.code not in REFUSED_BY_RAY and finding.code != LOST_METRICS:
        return False
    if not checker.wanted.fixes or not checker.selections.for_file(path) >= REFUSED_BY_RAY:
        return False
    if not checker.workspace.target(path).v2_since(*V2_DEFAULT_FROM):
        return False
    if finding.code != LOST_METRICS:
        return not finding.message.startswith("no release of Ray has")
    pins = old_pins(checker, path)
    return pins == () or (newest_ray(pins or ()) or V2_DEFAULT_FROM)[:2] < V2_DEFAULT_FROM


def old_pins(checker: Checker, path: str) -> tuple[Pin, ...] | None:
    """The pins of the Ray that is being left; none if only `--ray-version` says that one is."""
    own = inline_pins(path, checker.store.read(path))
    search = PinSearch(checker.store, checker.workspace.settings)
    pins = (
        tuple(e for e in own if e.package == "ray") or search.for_folder(os.path.dirname(path)).ray
    )
    wanted = checker.workspace.target(path).version[:2]
    if older := tuple(pin for pin in pins if (newest_ray([pin]) or wanted)[:2] < wanted):
        return older
    is_exact = any(pin.specifier.startswith("==") for pin in pins)
    return () if checker.options.ray_version and not is_exact else None
