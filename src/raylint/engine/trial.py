"""Makes fixes in memory and analyses the result, withdrawing each that fails or does harm."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from raylint.engine.checker import Checker, Outcome
from raylint.engine.drafts import Draft, Key
from raylint.engine.edits import by_file, overlap
from raylint.engine.objections import is_exported
from raylint.engine.rewrite import Rewritten, rewritten
from raylint.findings import Edit, Finding, place_of
from raylint.rules.catalog import NOT_CHECKED, runs_to_the_end
from raylint.source.stack import on_deep_stack

_MAX_ROUNDS = 100
_MOST_SUSPECTS = 12

_Harms = dict[Key, tuple[Finding | str, str]]
"""Each finding that is new, or the file in which something else went wrong, with the reason."""


class Trial:
    """All the fixes that `admits` allows, and those that they lead to, from one starting point."""

    def __init__(
        self,
        start: Draft,
        check: Callable[[Checker], Outcome],
        admits: Callable[[Finding], bool],
        may_uncover: bool,
    ) -> None:
        """With `may_uncover`, a fix may bring to light a hazard that is no crash and no hang."""
        self._start, self._check, self._admits = start, check, admits
        self._may_uncover = may_uncover
        self._rewrites: dict[tuple[bytes, frozenset[Edit]], Rewritten | str] = {}
        self.withdrawn: dict[Key, str] = {}

    def run(self) -> Draft:
        draft = self._until_stable(set())
        while True:
            if harms := self._harms(draft):
                self._withdraw_culprit(draft, harms)
            elif unfinished := dict(self._unfinished(draft)):
                self.withdrawn |= unfinished
            else:
                return draft
            draft = self._until_stable(set())

    def _made_in(self, draft: Draft) -> list[Key]:
        return [key for key in draft.made if key not in self._start.made]

    def _harms(self, draft: Draft) -> _Harms:
        broken = draft.outcome.internal_errors.keys() - self._start.outcome.internal_errors.keys()
        harms: _Harms = {path: (path, "raylint could not check the result") for path in broken}
        for key, finding in draft.findings.items():
            if key in self._start.findings:
                continue
            if finding.code == NOT_CHECKED:
                harms[key] = finding, "the result could not be checked in full"
            elif _is_fatal(finding) or (key in draft.shown and not self._may_uncover):
                harms[key] = finding, f"the result would have {finding.code} ({finding.name})"
        return harms

    def _unfinished(self, draft: Draft) -> Iterator[tuple[Key, str]]:
        """The fixes after which the same call or guard still crashes or hangs."""
        for key in self._made_in(draft):
            left = (other for other in draft.made[key].companions if other in draft.findings)
            standing = (draft.findings[other] for other in left if _stays_broken(draft, other))
            if (rest := min(standing, key=place_of, default=None)) is not None:
                yield key, f"it would leave {rest.code} ({rest.name}) in the same code"

    def _withdraw_culprit(self, draft: Draft, harms: _Harms) -> None:
        where, reason = next(iter(harms.values()))
        path, row = (where, 0) if isinstance(where, str) else (where.span.path, where.span.start[0])
        fixed = {key: draft.made[key].finding for key in self._made_in(draft)}
        suspects = sorted(
            fixed,
            key=lambda key: (fixed[key].span.path != path, abs(fixed[key].span.start.row - row)),
        )
        nearest = suspects[:_MOST_SUSPECTS]
        # Fixes that are one change between them, such as all of a job's calls, go together.
        groups = [frozenset(k for k in fixed if fixed[k].fix == fixed[key].fix) for key in nearest]
        groups += [frozenset(k for k in fixed if fixed[k].code == fixed[n].code) for n in nearest]
        groups.append(frozenset(key for key in fixed if fixed[key].span.path == path))
        for group in filter(None, dict.fromkeys(groups)):
            left = self._harms(self._until_stable(set(group)))
            if len(left) < len(harms):
                reason = next(why for key, (_, why) in harms.items() if key not in left)
                self.withdrawn |= dict.fromkeys(group, reason)
                return
        self.withdrawn |= dict.fromkeys(suspects, reason)

    def _until_stable(self, left_out: set[Key]) -> Draft:
        draft = self._start
        for _ in range(_MAX_ROUNDS):
            waiting = [
                finding
                for key, finding in draft.shown.items()
                if finding.fix and key not in left_out and key not in self.withdrawn
                if self._admits(finding)
            ]
            fixed, changed = self._sound_part(draft, waiting)
            if not fixed:
                break
            following = draft.after(fixed, changed, self._check)
            futile = [key for key in map(draft.key, fixed) if key in following.findings]
            self.withdrawn |= dict.fromkeys(futile, "the finding would still be there")
            draft = draft if futile else following
        return draft

    def _sound_part(
        self, draft: Draft, waiting: Sequence[Finding]
    ) -> tuple[list[Finding], Mapping[str, Rewritten]]:
        """As many fixes as can be made at once. The others wait for the next round."""
        together = _compatible(waiting)
        if not isinstance(changed := self._rewritten(draft, together), str):
            return together, changed
        sound = []
        for finding in waiting:
            if isinstance(alone := self._rewritten(draft, [finding]), str):
                self.withdrawn[draft.key(finding)] = alone
            else:
                sound.append(finding)
        for chosen in (_compatible(sound), sound[:1]):
            if not isinstance(changed := self._rewritten(draft, chosen), str):
                return chosen, changed
        return [], {}

    def _rewritten(self, draft: Draft, fixed: Sequence[Finding]) -> dict[str, Rewritten] | str:
        changed = {}
        for path, edits in by_file(edit for each in fixed for edit in edits_of(each)).items():
            if (document := draft.checker.document(path)) is None:
                return "the file can no longer be read"
            if not all(
                each.code in draft.checker.selections.for_file(path)
                for each in fixed
                if path in by_file(edits_of(each))
            ):
                return f"it would change {os.path.basename(path)}, where its rule is off"
            known_as = document.data, frozenset(edits)
            if known_as not in self._rewrites:
                exported = partial(is_exported, draft.checker.importers, path)
                rewrite = partial(rewritten, document, edits, exported)
                self._rewrites[known_as] = on_deep_stack(rewrite)
            if isinstance(result := self._rewrites[known_as], str):
                return result
            changed[path] = result
        return changed


def edits_of(finding: Finding) -> tuple[Edit, ...]:
    return finding.fix.edits if finding.fix is not None else ()


def _compatible(findings: Sequence[Finding]) -> list[Finding]:
    chosen: list[Finding] = []
    taken: dict[str, list[Edit]] = {}
    for finding in findings:
        own = by_file(edits_of(finding))
        joined = {path: [*taken.get(path, ()), *edits] for path, edits in own.items()}
        if not any(map(overlap, joined.values())) or overlap(edits_of(finding)):
            chosen.append(finding)
            taken |= joined
    return chosen


def _is_fatal(finding: Finding) -> bool:
    return not runs_to_the_end(finding.code, finding.message)


def _stays_broken(draft: Draft, key: Key) -> bool:
    """One that the user has suppressed does not, nor one that another selection would fix."""
    finding = draft.findings[key]
    if not _is_fatal(finding) or place_of(finding) in draft.outcome.outranked:
        return False
    is_selected = finding.code in draft.checker.selections.for_file(finding.span.path)
    return key in draft.shown if is_selected else finding.fix is None
