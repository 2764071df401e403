"""Findings that a project has accepted for now, so that only new ones fail a run.

The file is a JSON array with one finding on each line, sorted, and the version last. So every
finding's line ends in a comma and holds no line number or total, and git can merge them one by one.
"""

from __future__ import annotations

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from raylint.engine.checker import Checker, Outcome
from raylint.engine.identity import Documents, Identity, identity_of, scopes_in
from raylint.engine.suppress import without
from raylint.errors import RaylintError
from raylint.findings import Finding, reading_order
from raylint.project.files import relative_path
from raylint.rules.catalog import UNPINNED

_VERSION = 1
_FORMAT = "raylint baseline"
_CONFLICT_MARKER = re.compile(r"^(?:<{7}|={7}|>{7}|\|{7}).*\n", re.MULTILINE)

_Entries = dict[str, list[Identity]]
"""By absolute path."""


class Baselined(NamedTuple):
    held: int
    """How many findings were left out."""
    spent: dict[str, int]
    """By baseline: how many of its entries, for the files and rules checked, were not found."""


class Baselines:
    """The baseline of each file: that of the option, else that of its project's settings."""

    def __init__(self) -> None:
        self._loaded: dict[str, _Entries] = {}

    def check(
        self, checker: Checker, files: Sequence[str], honours_noqa: bool = True
    ) -> tuple[Outcome, Baselined]:
        """As `Checker.check`, with only the findings that no baseline holds."""
        outcome = checker.check(files, honours_noqa)
        by_file = _by_file(outcome.places)
        named, documents = set(files), cache(checker.document)
        held: list[Finding] = []
        spent: Counter[str] = Counter()
        current: dict[str, _Entries] = {}
        for path in sorted(named | by_file.keys()):
            if (baseline := baseline_of(checker, path)) is None:
                continue
            if baseline not in self._loaded:
                self._loaded[baseline] = _read(baseline)
            if baseline not in current:
                own = {p: f for p, f in by_file.items() if baseline_of(checker, p) == baseline}
                current[baseline] = _after_renames(self._loaded[baseline], own, checker, documents)
            if entries := current[baseline].get(path):
                matched, left = _match(path, by_file[path], entries, documents)
                held += matched
                codes = checker.selections.for_file(path) if left and path in named else set()
                spent[baseline] += sum(entry.code in codes for entry in left)
        return _less(outcome, held), Baselined(len(held), dict(+spent))


def _less(outcome: Outcome, held: list[Finding]) -> Outcome:
    folds = tuple(rest for fold in outcome.folds if (rest := fold.without(held)).places)
    new = [each for each in without(outcome.findings, held) if each.code != UNPINNED]
    new += (fold.finding for fold in folds)
    return outcome._replace(findings=sorted(new, key=reading_order), folds=folds)


def _by_file(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    by_file = defaultdict(list)
    for finding in findings:
        by_file[finding.span.path].append(finding)
    return by_file


def baseline_of(checker: Checker, path: str) -> str | None:
    """An empty option turns the setting off."""
    if (asked := checker.options.baseline) is not None:
        return os.path.abspath(asked) if asked else None
    return checker.workspace.settings.for_file(path).baseline


def _after_renames(
    entries: _Entries, by_file: dict[str, list[Finding]], checker: Checker, documents: Documents
) -> _Entries:
    """The entries of a file that is gone pass to the unlisted file that has most of them."""
    unlisted = [path for path, found in by_file.items() if found and path not in entries]
    gone = [path for path in entries if not checker.store.is_file(path)] if unlisted else []
    if not gone:
        return entries
    former = {old: _likenesses(old, entries[old]) for old in gone}
    pairs = []
    for new in unlisted:
        found = _likenesses(new, (identity_of(each, documents) for each in by_file[new]))
        for old in gone:
            if shared := (found & former[old]).total():
                is_moved = os.path.basename(old) == os.path.basename(new)
                pairs.append((-shared, not is_moved, len(relative_path(new, old)), old, new))
    renamed = dict(entries)
    for *_, old, new in sorted(pairs):
        if old in renamed and new not in renamed:
            renamed[new] = renamed.pop(old)
    return renamed


def _likenesses(path: str, identities: Iterable[Identity]) -> Counter[tuple[str, str, str]]:
    """A finding about a whole file has no source, so only the file's name tells it."""
    return Counter((e.code, e.scope, e.essence or os.path.basename(path)) for e in identities)


def _match(
    path: str, findings: list[Finding], entries: list[Identity], documents: Documents
) -> tuple[list[Finding], list[Identity]]:
    """Pairs each entry with at most one finding. Gives those findings, and the entries left."""
    document = documents(path)
    scopes = scopes_in(document) if document is not None else set()
    unclaimed: dict[tuple[str, str, str | None], list[Identity]] = defaultdict(list)
    for entry in entries:
        # The entry of a function that has been renamed serves in any scope.
        scope = entry.scope if entry.scope in scopes else None
        unclaimed[entry.code, entry.essence, scope].append(entry)
    matched = []
    for finding in findings:
        found = identity_of(finding, documents)
        key = (found.code, found.essence)
        if candidates := unclaimed[(*key, found.scope)] or unclaimed[(*key, None)]:
            candidates.pop()
            matched.append(finding)
    return matched, [entry for left in unclaimed.values() for entry in left]


def write_baseline(
    baseline: str, checker: Checker, findings: Sequence[Finding], files: Sequence[str]
) -> int:
    """Records the findings, and keeps the entries of the files and rules that were not checked.

    Gives the number of entries.
    """
    from raylint.source.writing import replace_file

    baseline, named, documents = os.path.abspath(baseline), set(files), cache(checker.document)
    before = _contents(baseline) if os.path.lexists(baseline) else None
    old = _parse(baseline, _CONFLICT_MARKER.sub("", _text(before))) if before else {}
    entries: _Entries = defaultdict(list)
    by_file = _by_file(findings)
    for finding in findings:
        entries[finding.span.path].append(identity_of(finding, documents))
    old = _after_renames(old, by_file, checker, documents)
    for path in filter(os.path.exists, old):
        _, left = _match(path, by_file[path], old[path], documents)
        checked = checker.selections.for_file(path) if path in named else set()
        entries[path] += (entry for entry in left if entry.code not in checked)
    after = _serialised(baseline, entries)
    try:
        if before is None:
            with open(baseline, "xb") as file:
                file.write(after)
        elif before != after:
            replace_file(baseline, before, after)
    except OSError as error:
        raise RaylintError(f"{baseline}: cannot write the baseline: {error.strerror}") from None
    return sum(map(len, entries.values()))


def _serialised(baseline: str, entries: _Entries) -> bytes:
    folder = os.path.dirname(baseline)
    rows = [
        {"file": relative_path(path, folder), **entry._asdict()}
        for path, identities in entries.items()
        for entry in identities
    ]
    lines = [*sorted(map(json.dumps, rows)), json.dumps({"format": _FORMAT, "version": _VERSION})]
    return ("[\n  " + ",\n  ".join(lines) + "\n]\n").encode()


def _contents(baseline: str) -> bytes:
    if not os.path.isfile(baseline):
        raise RaylintError(f"{baseline}: no such baseline file; --write-baseline makes one")
    try:
        with open(baseline, "rb") as file:
            return file.read()
    except OSError as error:
        raise RaylintError(f"{baseline}: cannot read the baseline: {error.strerror}") from None


def _text(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace")


def _read(baseline: str) -> _Entries:
    text = _text(_contents(baseline))
    if _CONFLICT_MARKER.search(text):
        raise RaylintError(f"{baseline}: has a merge conflict; --write-baseline resolves it")
    return _parse(baseline, text)


def _parse(baseline: str, text: str) -> _Entries:
    entries: _Entries = defaultdict(list)
    try:
        *rows, last = json.loads(text)
        if last["format"] != _FORMAT:
            raise ValueError(last["format"])
        if type(last["version"]) is not int:
            raise RaylintError(
                f"{baseline}: its version must be the number {_VERSION}, "
                f"not {json.dumps(last['version'])[:40]}"
            )
        if last["version"] != _VERSION:
            raise RaylintError(
                f"{baseline}: is a baseline of version {last['version']}, "
                f"and this raylint reads version {_VERSION}"
            )
        for row in rows:
            path = os.path.normpath(os.path.join(os.path.dirname(baseline), row["file"]))
            entries[path].append(_entry(row))
    except (ValueError, TypeError, KeyError, RecursionError):
        raise RaylintError(f"{baseline}: is not a raylint baseline") from None
    return dict(entries)


def _entry(row: dict[str, Any]) -> Identity:
    return Identity(*(str(row[field]) for field in Identity._fields))
