"""Checks files. The command line, the flake8 plugin and the Python API all come through here."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from raylint.engine.entry import unreadable_finding
from raylint.engine.folding import Fold, breaks_by_entry, folds_of, unfolded
from raylint.engine.index import MAX_PROJECT_FILES, ProjectIndex
from raylint.engine.later import later_entries
from raylint.engine.merge import merged_findings, standing_runs
from raylint.engine.pool import check_entries
from raylint.engine.results import EntryResult, JobResult, Wanted, file_of, result_from_json
from raylint.engine.selection import Selections, validate
from raylint.engine.upgrades import Migration
from raylint.errors import UnreadableFile
from raylint.findings import Finding, Place, place_of, reading_order
from raylint.knowledge.versions import NEWEST_RAY
from raylint.project.discovery import Discovery
from raylint.project.entries import Entry, Searches
from raylint.project.files import FileStore, digest_of, relative_path
from raylint.project.manifests import may_configure
from raylint.project.pins.sources import sources_in
from raylint.project.roots import SETTINGS_FILES, Root
from raylint.project.settings import Options
from raylint.project.summary import Summary, code_of
from raylint.project.workspace import Workspace
from raylint.rules.catalog import NOT_CHECKED, UNPINNED
from raylint.source.document import Document

Progress = Callable[[int, int], None]
"""Told how many entries have been analysed, and how many there are."""


class JobCount(NamedTuple):
    checked: int = 0
    partial: int = 0
    """How many of those were checked only in part."""


class Outcome(NamedTuple):
    findings: list[Finding]
    """Those that are selected and not suppressed, in reading order."""
    everything: list[Finding]
    """All that the rules which ran have found, also if it is suppressed or outranked."""
    notices: list[str]
    internal_errors: dict[str, str]
    """By file: what a bug in raylint kept from being checked."""
    gaps: list[Finding]
    """What was given up on, whether or not RAY003 is selected."""
    jobs: JobCount
    outranked: frozenset[Place] = frozenset()
    withheld: Mapping[Place, str] = {}
    """Why a finding has no fix, or only an unsafe one, where its rule has a safe one."""
    folds: tuple[Fold, ...] = ()
    """What each RAY703 among the findings stands for."""
    migrations: tuple[Migration, ...] = ()
    """The old jobs, once their fixes have been tried."""

    @property
    def places(self) -> list[Finding]:
        """The findings, with each RAY703 replaced by what it stands for."""
        folded = {each: None for fold in self.folds for each in fold.places}
        plain = {each: None for each in self.findings if each.code != UNPINNED}
        return list(plain | folded)


class Checker:
    def __init__(
        self,
        options: Options,
        store: FileStore | None = None,
        progress: Progress | None = None,
        *,
        wants_fixes: bool = True,
    ) -> None:
        validate(options)
        self.options = options
        self.store = store or FileStore()
        self.workspace = Workspace(self.store, options)
        self.wanted = Wanted(fixes=wants_fixes)
        self.trusts_cached_fixes = True
        """False when fixes are to be written: anyone could have put edits in a cache."""
        self.checkpoint: Callable[[], None] = lambda: None
        """Called between entries. It may raise, to drop work that is no longer wanted."""
        self._progress = progress
        self._discovery = Discovery(self.store, self.workspace.settings)
        self._indexes: dict[Root, ProjectIndex] = {}
        self.selections = Selections(self.workspace)
        self._results: dict[Entry, list[EntryResult]] = defaultdict(list)
        """Shared with the checkers that see other contents, so it holds one for each version."""
        self._latest: dict[str, EntryResult] = {}
        self._in_use: dict[str, tuple[Entry, EntryResult]] = {}
        """By path, the result that served last, here or in a checker that this one succeeds."""
        self._summaries: dict[str, Summary] = {}
        self._searches: Searches = {}

    def with_overlay(self, overlay: Mapping[str, bytes]) -> Checker:
        """A checker that sees these contents instead, and redoes only what they change."""
        checker = Checker(self.options._replace(use_cache=False), self.store.with_overlay(overlay))
        checker._results, checker._summaries = self._results, self._summaries
        checker._searches = self._searches
        checker.wanted, checker.checkpoint = self.wanted, self.checkpoint
        return checker

    def succeed(self, earlier: Checker) -> None:
        """Takes over the newest of what it worked out, each part for as long as that stands."""
        self._in_use, self._searches = dict(earlier._in_use), earlier._searches
        self._results.update((entry, [result]) for entry, result in self._in_use.values())
        contents = {each for index in earlier._indexes.values() for each in index.contents.values()}
        self._summaries = {
            content: summary
            for content, summary in earlier._summaries.items()
            if content in contents or not contents
        }

    def named_files(self, paths: Iterable[str]) -> list[str]:
        """A config file, a manifest or a pin stands for the files whose jobs depend on it."""
        named = set(self._discovery.named_files(paths, self.options.force_exclude))
        saved = named - self.store.overlay.keys()
        settings = {path for path in saved if may_configure(path)}
        if self.options.force_exclude:
            named -= {path for path in saved if self._is_not_python(path)}
        return sorted((named - settings).union(*map(self._depending_on, settings)))

    def _is_not_python(self, path: str) -> bool:
        """A hook passes on every file with no suffix, since it may be a script or a Dockerfile."""
        if "." in os.path.basename(path):
            return False
        first_line = (self.store.text(path) or "").partition("\n")[0]
        return not (first_line.startswith("#!") and "python" in first_line)

    def _depending_on(self, setting: str) -> Iterator[str]:
        pinning = sources_in(self.store, os.path.dirname(setting))
        is_pin = any(source.path == setting for source in pinning)
        is_pin |= os.path.basename(setting) in SETTINGS_FILES
        root = self.workspace.root_of(setting)
        # Among loose scripts, `configs/` and `k8s/` lie beside those that use them.
        beside = self.workspace.root_of(root.folder) if not root.is_marked else root
        for each in {root, beside}:
            entries = self._index(each, set()).entries
            own = {path for path in entries if not self._discovery.is_excluded(path)}
            for result in self._analyse(own, self.wanted).values():
                if is_pin or f"config {setting}" in result.answers:
                    yield from (p for p in result.files if not self._discovery.is_excluded(p))

    def document(self, path: str) -> Document | None:
        try:
            return Document(path, self.store.read(path))
        except (OSError, UnreadableFile):
            return None

    def read_as_checked(self, path: str) -> bytes:
        """The bytes in which the findings were found; none if the file has been saved since."""
        try:
            data = self.store.read(path)
        except OSError:
            return b""
        return data if digest_of(data) == self.store.digest(path) else b""

    @property
    def latest(self) -> Mapping[str, EntryResult]:
        """By entry, the results of the last check."""
        return self._latest

    def entry_at(self, path: str) -> Entry | None:
        return self._in_use[path][0] if path in self._in_use else None

    def results_reading(self, paths: set[str]) -> dict[str, EntryResult]:
        """By entry, the results of the last check that depend on any of the files."""
        questions = [f"bytes {path}" for path in paths]
        results = sorted(self._latest.items())
        return {entry: r for entry, r in results if not r.answers.keys().isdisjoint(questions)}

    def check(self, files: Iterable[str], honours_noqa: bool = True) -> Outcome:
        named = set(files)
        selected = {path: self.selections.for_file(path) for path in named}
        self._latest = self._analyse(named, self.wanted)
        results = unfolded(self._latest)
        merged = merged_findings(results, named, self.importers, self._companions)
        findings, outranked, withheld = merged
        by_file: dict[str, list[Finding]] = defaultdict(list)
        folds, excused = self._folds(results, named)
        for finding in (*findings, *excused, *(fold.finding for fold in folds)):
            by_file[finding.span.path].append(finding)
        for folder, reason in self._discovery.unlistable.items():
            problem = UnreadableFile(f"the folder cannot be listed ({reason.lower()})")
            by_file[folder].append(unreadable_finding(folder, problem))
        shown: list[Finding] = []
        for path in by_file.keys() | {path for path in named if "RAY002" in selected[path]}:
            if path in named or not self._discovery.is_excluded(path):
                codes = selected.get(path) or self.selections.for_file(path)
                reports_unused = path in named and "RAY002" in codes
                kept = self._unsuppressed(path, by_file[path], reports_unused, honours_noqa)
                shown += (finding for finding in kept if finding.code in codes)
        shown.sort(key=reading_order)
        outcome = self._outcome(results, named, shown, [*findings, *outranked])
        return outcome._replace(
            outranked=frozenset(map(place_of, outranked)),
            withheld=withheld,
            folds=tuple(fold for fold in folds if fold.finding in shown),
        )

    def _folds(
        self, results: Mapping[str, EntryResult], named: set[str]
    ) -> tuple[list[Fold], set[Finding]]:
        """With the places that are left out for a comment, which is therefore in use."""
        breaks = breaks_by_entry(results)
        by_file = defaultdict(list)
        for place in {each: None for places in breaks.values() for each in places}:
            by_file[place.span.path].append(place)
        counted = {
            (each.code, each.span)
            for path, places in by_file.items()
            for each in self._unsuppressed(path, places, reports_unused=False, honours_noqa=True)
        }
        excused = {
            e for places in by_file.values() for e in places if (e.code, e.span) not in counted
        }
        breaks = {path: [e for e in places if e not in excused] for path, places in breaks.items()}
        return folds_of(results, breaks, named), excused

    def jobs(self, files: Iterable[str]) -> tuple[list[dict[str, Any]], Outcome]:
        """The jobs that the files build, launch or train for; and an outcome with no findings."""
        named = set(files)
        results = self._analyse(named, Wanted(fixes=False, accounts=True))
        accounts = [job.account for job in _jobs_of(results, named) if job.account is not None]
        ordered = sorted(accounts, key=lambda job: (job["filename"], job["cell"] or 0, job["row"]))
        return ordered, self._outcome(results, named, [], [])

    def _outcome(
        self,
        results: Mapping[str, EntryResult],
        named: set[str],
        shown: list[Finding],
        everything: list[Finding],
    ) -> Outcome:
        errors = {path: r.internal_error for path, r in results.items() if r.internal_error}
        gaps = [
            each
            for each in everything
            if each.code == NOT_CHECKED
            if each.span.path in named or not self._discovery.is_excluded(each.span.path)
        ]
        gaps.sort(key=reading_order)
        jobs = _jobs_of(results, named)
        count = JobCount(len(jobs), sum(job.is_partial for job in jobs))
        return Outcome(shown, everything, self._notices(results, named), errors, gaps, count)

    def _unsuppressed(
        self, path: str, findings: list[Finding], reports_unused: bool, honours_noqa: bool
    ) -> list[Finding]:
        from raylint.engine.suppress import unsuppressed

        document = self.document(path)
        return (
            findings
            if document is None
            else unsuppressed(document, findings, reports_unused, honours_noqa)
        )

    def _index(self, root: Root, named: set[str]) -> ProjectIndex:
        index = self._indexes.get(root)
        if index is None or not named <= index.files:
            index = self._indexes[root] = ProjectIndex(
                self.workspace, root, named, self._summaries, self._searches
            )
        return index

    def _analyse(self, named: set[str], wanted: Wanted) -> dict[str, EntryResult]:
        by_root: dict[Root, set[str]] = defaultdict(set)
        for path in named:
            by_root[self.workspace.root_of(path)].add(path)
        indexes = {root: self._index(root, files) for root, files in sorted(by_root.items())}
        entries = {e: i for root, i in indexes.items() for e in i.entries_for(by_root[root])}
        results = self._results_of({e: i for e, i in entries.items() if e.may_launch}, wanted)
        return results | self._results_of(dict(later_entries(entries, results)), wanted)

    def _results_of(
        self, entries: Mapping[Entry, ProjectIndex], wanted: Wanted
    ) -> dict[str, EntryResult]:
        results: dict[str, EntryResult] = {}
        stale: dict[Entry, ProjectIndex] = {}
        for entry, index in entries.items():
            if not wanted.accounts and (known := self._known_result(entry, index)) is not None:
                results[entry.path] = known
                self._in_use[entry.path] = entry, known
            elif not (wanted.accounts and entry.only_dataclasses):
                stale[entry] = index
        self.checkpoint()
        for done, (entry, result) in enumerate(
            check_entries(list(stale), self.workspace, wanted), 1
        ):
            results[entry.path] = result
            if result.answers and not wanted.accounts and not result.internal_error:
                self._results[entry].append(result)
                self._in_use[entry.path] = entry, result
                stale[entry].cache.save(self._cache_key(entry), [entry, result])
            if self._progress is not None:
                self._progress(done, len(stale))
            self.checkpoint()
        return results

    def _cache_key(self, entry: Entry) -> str:
        return f"entry {entry.path}{'' if self.wanted.fixes else ' without fixes'}"

    def _known_result(self, entry: Entry, index: ProjectIndex) -> EntryResult | None:
        if known := next(filter(self._stands, self._results[entry]), None):
            return known
        stored = index.cache.load(self._cache_key(entry))
        if not stored or entry != Entry.from_json(stored[0]):
            return None
        result = result_from_json(stored[1])
        has_fix = any(found.finding.fix for run in result.runs for found in run.findings)
        if (has_fix and not self.trusts_cached_fixes) or not self._stands(result):
            return None
        self._results[entry].append(result)
        return result

    def _stands(self, result: EntryResult) -> bool:
        if not self.workspace.still_gives(result.answers):
            return False
        return result.rules == self.selections.rules_for(result.files, self.wanted)

    def importer_paths(self, path: str) -> set[str]:
        graph = self._index(self.workspace.root_of(path), {path}).graph
        return graph.with_importers([path]) - {path}

    def importers(self, path: str, whole_project: bool = False) -> Iterator[tuple[str, str]]:
        index = self._index(self.workspace.root_of(path), {path})
        everything = {*index.files, *index.other_scripts} if whole_project else set()
        for importer in sorted(everything - {path} if whole_project else self.importer_paths(path)):
            try:
                yield importer, code_of(self.store, importer)
            except OSError:
                continue

    def _companions(self, path: str) -> Iterator[str]:
        """The text of each other entry that one program may load together with this file."""
        index = self._index(self.workspace.root_of(path), {path})
        programs = index.graph.with_importers([path])
        for other in sorted(index.entries.keys() - {path}):
            if not programs.isdisjoint(index.graph.with_importers([other])):
                try:
                    yield code_of(self.store, other)
                except OSError:
                    continue

    def _notices(self, results: Mapping[str, EntryResult], named: set[str]) -> list[str]:
        notices = [
            f"{relative_path(root.folder)} has more than {MAX_PROJECT_FILES:,} files, "
            "so only the named files and their imports were used"
            for root, index in self._indexes.items()
            if index.is_too_large
        ]
        runs = [run for path in named & results.keys() for run in results[path].runs]
        if assumed := sorted({run.assumed for run in runs if run.assumed}):
            notices.append(
                f"no exact Ray version was found, so raylint assumed {' and '.join(assumed)}; "
                "pin Ray, or give the version that you run as ray-version in [tool.raylint] "
                "or as --ray-version"
            )
        notices += (
            f"{release} is newer than raylint's data, so what has changed since Ray "
            f"{NEWEST_RAY[0]}.{NEWEST_RAY[1]} was not checked; upgrade raylint"
            for release in sorted({run.uncharted for run in runs if run.uncharted})
        )
        return notices


def _jobs_of(results: Mapping[str, EntryResult], named: set[str]) -> list[JobResult]:
    """Those that the named files build, launch or train for; else those that call into them."""
    runs = [(path, run) for path, run in standing_runs(results) if run.jobs]
    own = [
        job for path, run in runs for job in run.jobs if not named.isdisjoint((path, *job.files))
    ]
    calling = (run for _, run in runs if not named.isdisjoint(map(file_of, run.reached)))
    jobs: dict[str, JobResult] = {}
    for job in own or (job for run in calling for job in run.jobs):
        if job.is_partial or job.key not in jobs:
            jobs[job.key] = job
    return list(jobs.values())
