"""The engine, kept alive between edits. Use it from one thread."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from raylint.engine.baseline import Baselines, baseline_of
from raylint.engine.checker import Checker
from raylint.errors import RaylintError, because_of
from raylint.findings import Finding, Position, Span, reading_order
from raylint.output.summary import notes_on_gaps
from raylint.project.settings import Options
from raylint.rules.catalog import catalog
from raylint.server.disk import Disk, WatchedStore


class Stale(BaseException):
    """What is being checked has changed. It is no Exception, so that nothing takes it for a bug."""


class Report(NamedTuple):
    findings: list[Finding]
    notes: list[str]


class Session:
    def __init__(self, options: Options) -> None:
        # The cache on disk is for saved files, and a process with threads must not fork.
        self._options = options._replace(use_cache=False, jobs=1, force_exclude=True)
        self._disk = Disk()
        self._checkers: dict[bool, Checker] = {}
        """By whether it works out fixes, which typing need not wait for."""
        self._outdated: set[bool] = set()

    def notice_changes(self, named: Iterable[str] = ()) -> bool:
        """Whether the last check is out of date. The `named` files are taken to have changed."""
        paths = [each for path in named for each in (path, os.path.dirname(path))]
        self._disk.forget(paths)
        if self._disk.forget_changes() or paths:
            self._outdated = {True, False}
        return False in self._outdated

    def store(self, overlay: Mapping[str, bytes]) -> WatchedStore:
        return WatchedStore(overlay, self._disk)

    def checker(
        self, overlay: Mapping[str, bytes], checkpoint: Callable[[], None], wants_fixes: bool
    ) -> Checker:
        """Raises RaylintError."""
        last = checker = self._checkers.get(wants_fixes)
        if checker is None or wants_fixes in self._outdated or checker.store.overlay != overlay:
            checker = Checker(self._options, self.store(overlay), wants_fixes=wants_fixes)
            if last is not None:
                checker.succeed(last)
            self._checkers[wants_fixes] = checker
            self._outdated.discard(wants_fixes)
        checker.checkpoint = checkpoint
        return checker

    def check(
        self, overlay: Mapping[str, bytes], files: Sequence[str], checkpoint: Callable[[], None]
    ) -> Report:
        """Whatever keeps a file from being checked is a finding in that file."""
        try:
            return _report(self.checker(overlay, checkpoint, wants_fixes=False), files)
        except Exception as error:
            problem = f": {error}" if isinstance(error, RaylintError) else f", {because_of(error)}"
        if len(files) <= 1:
            return Report([_unchecked(path, f"not checked{problem}") for path in files], [])
        # One project's bad settings must not silence another's files.
        reports = [self.check(overlay, [path], checkpoint) for path in files]
        findings = {each for report in reports for each in report.findings}
        return Report(sorted(findings, key=reading_order), [n for r in reports for n in r.notes])


def _report(checker: Checker, files: Sequence[str]) -> Report:
    named = checker.named_files(files)
    for baseline in {baseline_of(checker, path) for path in named}:
        if baseline is not None:
            checker.store.digest(baseline)  # What the store has read is watched.
    outcome, _ = Baselines().check(checker, named)
    bugs = (_unchecked(path, problem) for path, problem in outcome.internal_errors.items())
    return Report([*outcome.findings, *bugs], [*notes_on_gaps(outcome.gaps), *outcome.notices])


def _unchecked(path: str, problem: str) -> Finding:
    rule, top = catalog()["RAY001"], Position(1, 1)
    return Finding(rule.code, rule.name, f"this file was {problem}", Span(path, None, top, top))
