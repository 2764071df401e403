"""What `--fix` makes of files, and the writing of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from raylint.engine.baseline import Baselined, Baselines
from raylint.engine.checker import Checker, Outcome
from raylint.engine.promises import Verdict, batches, promised, settled
from raylint.engine.selection import is_applied
from raylint.engine.upgrades import Migration
from raylint.findings import Place, place_of
from raylint.source.writing import NotReplaced, replace_files


class Change(NamedTuple):
    before: bytes
    after: bytes
    fixes: int
    """How many of the findings that were shown in this file it repairs."""
    together_with: frozenset[str] = frozenset()
    """The files that hold other parts of its fixes."""


class Repair(NamedTuple):
    changes: dict[str, Change]
    outcome: Outcome
    """What remains, at its place in the fixed text."""
    checker: Checker
    """Sees the fixed text."""
    baselined: Baselined
    before: Outcome
    """What a check without `--fix` shows."""


def repair(checker: Checker, files: Sequence[str]) -> Repair:
    """What a baseline holds is neither fixed nor among the findings that remain."""
    checker.trusts_cached_fixes = False
    baselines = Baselines()
    outcome, baselined = baselines.check(checker, files)
    verdicts: dict[Place, Verdict] = {}
    fixed: dict[str, bytes] = {}
    spanned: list[set[str]] = []
    migrations: list[Migration] = []
    for batch in batches(checker, files, outcome):
        from raylint.engine.rehearsal import rehearse

        judged, draft, tried, tied = rehearse(checker, batch, baselines)
        migrations += tried
        spanned += tied
        verdicts.update(zip(map(place_of, batch.findings), judged, strict=True))
        fixed.update((path, document.data) for path, document in draft.documents.items())
        made = (each.finding for each in draft.made.values())
        spanned += ({f.span.path, *(e.span.path for e in f.fix.edits)} for f in made if f.fix)
    before = settled(outcome, verdicts, migrations)
    if not fixed:
        return Repair({}, before, checker, baselined, before)
    counts = Counter(f.span.path for f in before.findings if is_applied(f, checker.workspace))
    changes = {
        path: Change(checker.read_as_checked(path), after, counts[path], _linked(path, spanned))
        for path, after in sorted(fixed.items())
    }
    # A finding's fix may lie wholly in other files.
    for path in counts.keys() - changes.keys():
        host = min(changes.keys() & _linked(path, spanned) or changes)
        changes[host] = changes[host]._replace(fixes=changes[host].fixes + counts[path])
    afterwards = checker.with_overlay(fixed)
    remaining, baselined = promised(afterwards, files)
    return Repair(changes, remaining, afterwards, baselined, before)


def _linked(path: str, spanned: Iterable[set[str]]) -> frozenset[str]:
    found, others = {path}, [each for each in spanned if len(each) > 1]
    while more := [each for each in others if not each.isdisjoint(found) and not each <= found]:
        found = found.union(*more)
    return frozenset(found - {path})


def write_changes(changes: Mapping[str, Change]) -> dict[str, str]:
    """Gives the files that had to be left as they were, each with the reason."""
    failures: dict[str, str] = {}
    groups = (each.together_with & changes.keys() | {path} for path, each in changes.items())
    written: dict[tuple[int, int], bytes] = {}
    for group in dict.fromkeys(tuple(sorted(each)) for each in groups):
        try:
            replace_files({path: changes[path][:2] for path in group}, written)
        except NotReplaced as error:
            failures |= dict.fromkeys(group, "its fix spans a file that could not be written")
            failures[error.path] = error.reason
    return failures
