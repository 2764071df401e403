"""A project with some fixes made in memory, and which of its findings are those from before."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property, reduce
from typing import NamedTuple

from raylint.engine.checker import Checker, Outcome
from raylint.engine.edits import Stretch, moved, stretch_of
from raylint.engine.rewrite import Rewritten
from raylint.findings import Finding, Place, place_of
from raylint.rules.catalog import OUTRANKS
from raylint.source.document import Document

Key = Hashable
"""Names a finding through every draft. For one that was there at first, it is its place."""


class Made(NamedTuple):
    finding: Finding
    """As it was when its fix was made."""
    companions: frozenset[Key]
    """The other findings of its call or its guard."""


class Draft:
    def __init__(self, checker: Checker, outcome: Outcome) -> None:
        self.checker, self.outcome = checker, outcome
        self.keys: dict[Place, Key] = {place_of(f): place_of(f) for f in outcome.everything}
        self.documents: dict[str, Document] = {}
        """The files that have been changed."""
        self.made: dict[Key, Made] = {}

    def key(self, finding: Finding) -> Key:
        return self.keys[place_of(finding)]

    @cached_property
    def findings(self) -> dict[Key, Finding]:
        """All of them, also those that are not shown."""
        return {self.key(each): each for each in self.outcome.everything}

    @cached_property
    def shown(self) -> dict[Key, Finding]:
        return {self.key(f): f for f in self.outcome.findings if place_of(f) in self.keys}

    def after(
        self,
        fixed: Sequence[Finding],
        changed: Mapping[str, Rewritten],
        check: Callable[[Checker], Outcome],
    ) -> Draft:
        documents = {path: each.document for path, each in changed.items()}
        checker = self.checker.with_overlay({path: each.data for path, each in documents.items()})
        draft = Draft(checker, check(checker))
        draft.documents = self.documents | documents
        draft.made = self.made | {self.key(f): Made(f, self._companions(f)) for f in fixed}
        draft.keys = self._carried_over(draft, changed)
        return draft

    def _companions(self, fixed: Finding) -> frozenset[Key]:
        causes, quieter = {cause.span for cause in fixed.related}, OUTRANKS.get(fixed.code, ())
        return frozenset(
            key
            for key, other in self.findings.items()
            if other.span == fixed.span
            or (other.code in quieter and any(cause.span in causes for cause in other.related))
        )

    def _carried_over(self, draft: Draft, changed: Mapping[str, Rewritten]) -> dict[Place, Key]:
        keys: dict[Place, Key] = {}
        old: dict[tuple[str, str], dict[Key, Finding]] = defaultdict(dict)
        new: dict[tuple[str, str], list[Finding]] = defaultdict(list)
        # Where two could have become the same finding, it is the one that was not fixed.
        for key in sorted(self.findings, key=draft.made.__contains__):
            finding = self.findings[key]
            old[finding.span.path, finding.code][key] = finding
        for finding in draft.outcome.everything:
            if finding.span.path not in changed and place_of(finding) in self.keys:
                keys[place_of(finding)] = self.key(finding)
            else:
                new[finding.span.path, finding.code].append(finding)
        for (path, code), findings in new.items():
            if path in changed and (before := self.checker.document(path)) is not None:
                keys |= _paired(old[path, code], findings, before, changed[path])
        taken = set(keys.values())
        seen: Counter[Hashable] = Counter()
        for finding in draft.outcome.everything:
            wording = (finding.span.path, finding.code, finding.message)
            while place_of(finding) not in keys:
                seen[wording] += 1
                if (key := (wording, seen[wording])) not in taken and key not in draft.made:
                    keys[place_of(finding)] = key
        return keys


def _paired(
    old: dict[Key, Finding], new: list[Finding], before: Document, change: Rewritten
) -> dict[Place, Key]:
    """Pairs one rule's findings in one file: by place and wording, then by either."""

    def new_start(finding: Finding) -> Stretch:
        start, _ = stretch_of(before, finding.span)
        return reduce(moved, change.steps, (start, start))

    waiting = {key: (new_start(each), each.message) for key, each in old.items()}
    keys: dict[Place, Key] = {}
    for by_place, by_wording in ((True, True), (True, False), (False, True)):
        for finding in (each for each in new if place_of(each) not in keys):
            start, _ = stretch_of(change.document, finding.span)
            for key, ((first, last), message) in waiting.items():
                is_there, is_alike = first <= start <= last, message == finding.message
                if (is_there or not by_place) and (is_alike or not by_wording):
                    keys[place_of(finding)] = key
                    del waiting[key]
                    break
    return keys
