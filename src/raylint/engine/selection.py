"""Which rules and fixes are on for a file. As in ruff, the more specific selector wins."""

from __future__ import annotations

from collections.abc import Iterable

from raylint.engine.results import RuleSet, Wanted
from raylint.errors import RaylintError
from raylint.findings import Finding
from raylint.project.settings import Options, Settings
from raylint.project.workspace import Workspace
from raylint.rules.catalog import (
    OFF_BY_DEFAULT,
    OUTRANKS,
    REFUSED_BY_RAY,
    UNPINNED,
    catalog,
    unknown_rule,
)

_EXACT = len("RAY000")


def _matches(selector: str, selecting: bool) -> dict[str, int]:
    """The codes that a selector stands for, each with how specifically."""
    rules = catalog()
    if selector.upper() == "ALL":
        return dict.fromkeys(rules, 0)
    for rule in rules.values():
        if selector.upper() == rule.code or selector == rule.name:
            return {rule.code: _EXACT}
    codes = [
        code for code in rules if len(selector) >= len("RAY") and code.startswith(selector.upper())
    ]
    if not codes:
        raise unknown_rule(selector)
    return {code: len(selector) for code in codes if not (selecting and code in OFF_BY_DEFAULT)}


def _strengths(selectors: Iterable[str], selecting: bool) -> dict[str, int]:
    strengths: dict[str, int] = {}
    for selector in selectors:
        for code, strength in _matches(selector, selecting).items():
            strengths[code] = max(strength, strengths.get(code, 0))
    return strengths


def _apply(enabled: set[str], layer: Options | Settings) -> set[str]:
    chosen = _strengths([*(layer.select or ()), *layer.extend_select], selecting=True)
    ignored = _strengths(layer.ignore, selecting=False)
    codes = chosen.keys() | (enabled if layer.select is None else set())
    return {code for code in codes if code not in ignored or chosen.get(code, -1) > ignored[code]}


def validate(options: Options) -> None:
    _apply(set(), options)


def is_applied(finding: Finding, workspace: Workspace) -> bool:
    """Whether the finding has a fix of a grade that `--fix` applies in its file."""
    if finding.fix is None or finding.fix.applicability == "safe":
        return finding.fix is not None
    return applies_unsafe_fixes(finding.span.path, workspace)


def applies_unsafe_fixes(path: str, workspace: Workspace) -> bool:
    asked = workspace.options.unsafe_fixes
    return workspace.settings.for_file(path).unsafe_fixes if asked is None else asked


class Selection:
    def __init__(self, settings: Settings, options: Options) -> None:
        for key, selectors in (
            ("select", settings.select or ()),
            ("extend-select", settings.extend_select),
            ("ignore", settings.ignore),
            *(("per-file-ignores", rules) for _, rules in settings.per_file_ignores),
        ):
            try:
                _strengths(selectors, selecting=False)
            except RaylintError as error:
                raise RaylintError(f"{settings.path}: `{key}`: {error}") from None
        self._per_file = [
            (patterns, _strengths(selectors, selecting=False).keys())
            for patterns, selectors in settings.per_file_ignores
        ]
        self._enabled = _apply(_apply(catalog().keys() - OFF_BY_DEFAULT, settings), options)

    def for_file(self, path: str) -> set[str]:
        enabled = self._enabled
        for patterns, codes in self._per_file:
            # As in ruff, a leading `!` means all other files.
            is_negated = patterns.lines[0].startswith("!")
            if (patterns.verdict(path) is None) == is_negated:
                enabled = enabled - codes
        return enabled


class Selections:
    """The selection of each file, by its own project's settings."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._by_settings: dict[Settings, Selection] = {}
        self._by_file: dict[str, set[str]] = {}

    def for_file(self, path: str) -> set[str]:
        if path not in self._by_file:
            settings = self._workspace.settings.for_file(path)
            if settings not in self._by_settings:
                self._by_settings[settings] = Selection(settings, self._workspace.options)
            self._by_file[path] = self._by_settings[settings].for_file(path)
        return self._by_file[path]

    def rules_for(self, files: Iterable[str], wanted: Wanted) -> RuleSet:
        """The rules to run on an entry whose findings may lie in any of these files."""
        selected: set[str] = set()
        is_on_trial = False
        for path in files:
            is_on_trial |= path in wanted.on_trial
            # Bad settings are reported if their file is named, or turns out to have a finding.
            try:
                selected |= self.for_file(path)
            except RaylintError:
                selected |= catalog().keys()
        # A fix is tried against the same Ray as its finding, so only the user's choice counts here.
        judging_ray = _judging_ray(selected)
        if is_on_trial:
            selected |= catalog().keys() - OFF_BY_DEFAULT
        run = selected | {code for code, quieter in OUTRANKS.items() if selected & set(quieter)}
        # A comment is in use if it hides a finding of any rule.
        if "RAY002" in selected:
            run |= catalog().keys()
        return RuleSet(tuple(sorted(selected)), tuple(sorted(run)), tuple(sorted(judging_ray)))


def _judging_ray(selected: set[str]) -> frozenset[str]:
    """None of them, if the user asks for their findings place by place."""
    chosen = REFUSED_BY_RAY & selected
    return frozenset() if chosen and UNPINNED not in selected else chosen or REFUSED_BY_RAY
