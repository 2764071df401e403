"""Gathers all that a newer Ray breaks in an old script into one finding."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from raylint.engine.merge import standing_runs
from raylint.engine.results import EntryResult, RunResult
from raylint.findings import Finding, Related, reading_order
from raylint.knowledge.versions import Version
from raylint.rules.catalog import UNPINNED, catalog
from raylint.rules.python.ray703_unpinned_ray import message_for


class Fold(NamedTuple):
    """What one RAY703 stands for."""

    home: str
    """The script; or, if that has no such place itself, the first file that has."""
    places: tuple[Finding, ...]
    assumed: Version
    accepted: tuple[Version, Version]

    @property
    def finding(self) -> Finding:
        first = next((each for each in self.places if each.span.path == self.home), self.places[0])
        causes = tuple(
            Related(each.span, f"{each.code} {each.message.rpartition('; ')[0]}")
            for each in self.places
        )
        message = message_for(self.accepted, self.assumed, [each.code for each in self.places])
        return Finding(UNPINNED, catalog()[UNPINNED].name, message, first.span, causes)

    def without(self, places: Collection[Finding]) -> Fold:
        gone = {(each.code, each.span) for each in places}
        return self._replace(places=tuple(e for e in self.places if (e.code, e.span) not in gone))


def unfolded(results: Mapping[str, EntryResult]) -> dict[str, EntryResult]:
    """No pin can help a module of a script that no release accepts, so its places are findings."""
    eras = (run.era for result in results.values() for run in result.runs if run.era)
    hopeless = {path for era in eras if era.accepted is None for path in era.imports}
    return {
        path: result._replace(runs=tuple(map(_unfolded_run, result.runs)))
        if path in hopeless
        else result
        for path, result in results.items()
    }


def _unfolded_run(run: RunResult) -> RunResult:
    return run._replace(findings=(*run.findings, *run.breaks), breaks=())


def breaks_by_entry(results: Mapping[str, EntryResult]) -> dict[str, list[Finding]]:
    breaks: dict[str, list[Finding]] = defaultdict(list)
    if any(run.breaks for result in results.values() for run in result.runs):
        for path, run in standing_runs(results):
            breaks[path] += (found.finding for found in run.breaks if not found.is_outranked)
    return breaks


def folds_of(
    results: Mapping[str, EntryResult], breaks: Mapping[str, list[Finding]], named: set[str]
) -> list[Fold]:
    """One for each old script that the named files are part of, with its modules in it."""
    by_home: dict[str, Fold] = {}
    wanted = set()
    for path, places in breaks.items():
        era = results[path].runs[0].era
        if places and era is not None and era.accepted is not None:
            files = {each.span.path for each in places}
            home = path if path in files else min(files)
            fold = Fold(home, _each_once(places), era.assumed, era.accepted)
            by_home[home] = _joined(by_home.get(home, fold), fold)
            wanted |= set() if named.isdisjoint({path, *files}) else {home}
    kept: list[Fold] = []
    for fold in sorted(by_home.values(), key=lambda each: (-len(each.places), each.home)):
        scripts = (e for e in kept if any(place.span.path == fold.home for place in e.places))
        if (rest := fold.without([place for each in scripts for place in each.places])).places:
            kept.append(rest)
    return [fold for fold in kept if fold.home in wanted]


def _joined(one: Fold, other: Fold) -> Fold:
    newest = min(one.accepted[1], other.accepted[1])
    oldest = min(max(one.accepted[0], other.accepted[0]), newest)
    return one._replace(places=_each_once([*one.places, *other.places]), accepted=(oldest, newest))


def _each_once(places: Iterable[Finding]) -> tuple[Finding, ...]:
    by_place = {(each.code, each.span): each._replace(fix=None) for each in places}
    return tuple(sorted(by_place.values(), key=reading_order))
