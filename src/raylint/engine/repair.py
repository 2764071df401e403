"""Fixes files in memory until nothing more can be fixed, withdrawing any fix that does harm."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from raylint.engine.baseline import Baselined, Baselines
from raylint.engine.checker import Checker, Outcome
from raylint.engine.edits import overlap
from raylint.engine.results import Wanted
from raylint.engine.selection import is_applied
from raylint.findings import Edit, Finding
from raylint.rules.catalog import RUNS_TO_THE_END
from raylint.source.document import Document
from raylint.source.stack import on_deep_stack
from raylint.source.writing import replace_file

_MAX_ROUNDS = 100


class _FixKey(NamedTuple):
    """Names a fix in a way that outlasts the other fixes in its file."""

    path: str
    code: str
    line: str


class Change(NamedTuple):
    before: bytes
    after: bytes
    fixes: int


class Repair(NamedTuple):
    changes: dict[str, Change]
    outcome: Outcome
    """What remains, at its place in the fixed text."""
    checker: Checker
    """Sees the fixed text."""
    baselined: Baselined


class _Attempt(NamedTuple):
    checker: Checker
    outcome: Outcome
    baselined: Baselined
    documents: dict[str, Document]
    applied: list[_FixKey]


def repair(checker: Checker, files: Sequence[str]) -> Repair:
    """What a baseline holds is neither fixed nor among the findings that remain."""
    checker.trusts_cached_fixes = False
    checker.wanted = Wanted(every_crash=True)
    return _Repairer(checker, files).run()


def write_changes(changes: Mapping[str, Change]) -> dict[str, str]:
    """Gives the files that had to be left as they were, each with the reason."""
    written: dict[str, bytes] = {}
    failures = {}
    for path, change in changes.items():
        target = os.path.realpath(path)
        try:
            # A file and a link to it may both have been named.
            if written.get(target) != change.after:
                replace_file(path, change.before, change.after)
                written[target] = change.after
        except OSError as error:
            failures[path] = error.strerror or str(error)
    return failures


class _Repairer:
    def __init__(self, checker: Checker, files: Sequence[str]) -> None:
        self._files = files
        self._baselines = Baselines()
        self._originals: dict[str, bytes] = {}
        self._start = _Attempt(checker, *self._check(checker), {}, [])
        self._withdrawn: set[_FixKey] = set()

    def _check(self, checker: Checker) -> tuple[Outcome, Baselined]:
        return self._baselines.check(checker, self._files)

    def run(self) -> Repair:
        attempt = self._until_stable(set())
        while harm := self._harm(attempt):
            attempt = self._without_culprit(attempt, harm)
        counts = Counter(key.path for key in attempt.applied)
        changes = {
            path: Change(self._originals[path], document.data, counts[path])
            for path, document in sorted(attempt.documents.items())
        }
        remaining = [
            each._replace(fix=None) if self._key(attempt.checker, each) in self._withdrawn else each
            for each in attempt.outcome.findings
        ]
        outcome = attempt.outcome._replace(findings=remaining)
        return Repair(changes, outcome, attempt.checker, attempt.baselined)

    def _harm(self, attempt: _Attempt) -> Counter[tuple[str, str]]:
        """The crashes and hangs that the fixes have brought in, by file and code."""

        def fatal(outcome: Outcome) -> Counter[tuple[str, str]]:
            found = (
                (f.span.path, f.code) for f in outcome.everything if f.code not in RUNS_TO_THE_END
            )
            return Counter([*found, *((path, "") for path in outcome.internal_errors)])

        return fatal(attempt.outcome) - fatal(self._start.outcome) if attempt.applied else Counter()

    def _without_culprit(self, attempt: _Attempt, harm: Counter[tuple[str, str]]) -> _Attempt:
        harmed = {path for path, _ in harm}
        roots = {self._start.checker.workspace.root_of(path) for path in harmed}
        near = [
            key
            for key in attempt.applied
            if self._start.checker.workspace.root_of(key.path) in roots
        ]
        suspects = sorted(
            dict.fromkeys(near or attempt.applied), key=lambda key: key.path not in harmed
        )
        groups = [{key} for key in suspects]
        # Fixes that are one change between them, such as all of a job's calls, go together.
        groups += [{key for key in suspects if key[:2] == first[:2]} for first in suspects]
        for group in groups:
            without = self._until_stable(group)
            if self._harm(without).total() < harm.total():
                self._withdrawn |= group
                return without
        self._withdrawn.update(suspects)
        return self._until_stable(set())

    def _until_stable(self, left_out: set[_FixKey]) -> _Attempt:
        attempt = self._start
        for _ in range(_MAX_ROUNDS):
            following = self._round(attempt, left_out)
            if following is None:
                break
            made = following.applied[len(attempt.applied) :]
            before, after = (Counter(self._keys(each)) for each in (attempt, following))
            # A fix that leaves its finding in place would be made again and again.
            futile = {key for key in made if after[key] >= before[key]}
            self._withdrawn |= futile
            attempt = attempt if futile else following
        return attempt

    def _keys(self, attempt: _Attempt) -> list[_FixKey]:
        return [self._key(attempt.checker, each) for each in attempt.outcome.findings if each.fix]

    @staticmethod
    def _key(checker: Checker, finding: Finding) -> _FixKey:
        document = checker.document(finding.span.path) if finding.fix is not None else None
        text = document.source_at(finding.span) if document is not None else ""
        return _FixKey(finding.span.path, finding.code, f"{text} {finding.message}")

    def _round(self, attempt: _Attempt, left_out: set[_FixKey]) -> _Attempt | None:
        by_file: dict[str, list[tuple[_FixKey, tuple[Edit, ...]]]] = defaultdict(list)
        for finding in attempt.outcome.findings:
            fix, path = finding.fix, finding.span.path
            if fix and is_applied(finding, attempt.checker.workspace):
                key = self._key(attempt.checker, finding)
                if key not in left_out and key not in self._withdrawn:
                    by_file[path].append((key, fix.edits))
        changed, applied = {}, list(attempt.applied)
        for path, fixes in by_file.items():
            document = attempt.checker.document(path)
            if document is not None and (result := self._fix_file(document, fixes)) is not None:
                self._originals.setdefault(path, document.data)
                changed[path] = result[0]
                applied += result[1]
        if not changed:
            return None
        checker = attempt.checker.with_overlay({path: each.data for path, each in changed.items()})
        return _Attempt(checker, *self._check(checker), attempt.documents | changed, applied)

    def _fix_file(
        self, document: Document, fixes: list[tuple[_FixKey, tuple[Edit, ...]]]
    ) -> tuple[Document, list[_FixKey]] | None:
        """Makes all the fixes that do not overlap; the others wait for the next round."""
        from raylint.engine.rewrite import rewritten

        edits: list[Edit] = []
        keys = []
        for key, more in fixes:
            if not overlap([*edits, *more]):
                edits += more
                keys.append(key)
        if keys and (result := on_deep_stack(lambda: rewritten(document, edits))) is not None:
            return result, keys
        for key, alone in fixes:
            if not overlap(alone) and (
                result := on_deep_stack(partial(rewritten, document, alone))
            ):
                return result, [key]
            self._withdrawn.add(key)
        return None
