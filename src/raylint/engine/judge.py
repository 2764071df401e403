"""Turns one entry's analysis and the rules' drafts into plain results."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from raylint.analysis.account import describe_job
from raylint.analysis.entry import analyse, answers_for
from raylint.analysis.syntax.lexical import FileNames
from raylint.analysis.trace.runs import Run, Side, with_jobs
from raylint.analysis.trace.values import Function
from raylint.engine.results import Claim, RunResult
from raylint.engine.trees import RecentTrees
from raylint.engine.visit import visit_file, visit_run
from raylint.errors import UnreadableFile
from raylint.findings import Finding, Related
from raylint.fixing.editor import CannotFix, Editor
from raylint.project.entries import Entry
from raylint.project.workspace import Inquiry
from raylint.rules.base import Draft, Verdicts
from raylint.rules.catalog import OUTRANKS, catalog
from raylint.source.document import Document
from raylint.source.parsing import ParsedFile, Site

_trees = RecentTrees()


def judge(
    entry: Entry,
    inquiry: Inquiry,
    read: Callable[[str], Document | None],
    unreadable: dict[str, UnreadableFile],
    shows_jobs: bool,
) -> list[RunResult]:
    def parse(path: str) -> ParsedFile | None:
        try:
            document = read(path)
            return _trees.parse(document) if document is not None else None
        except UnreadableFile as error:
            unreadable[path] = error
            return None

    file = parse(entry.path)
    if file is None:
        return []
    program = analyse(entry, file, inquiry, parse)
    names_of = cache(FileNames)
    verdicts = {run: Verdicts() for start in program.runs for run in with_jobs(start)}
    for run, found in verdicts.items():
        visit_run(program, run, found)
    if not entry.only_dataclasses:
        visit_file(program, names_of(file), verdicts[program.runs[0]])
    outranked = _outranked([draft for found in verdicts.values() for draft in found.drafts])

    def result(start: Run) -> RunResult:
        runs = list(with_jobs(start))
        drafts = [(run, draft) for run in runs for draft in verdicts[run].drafts]
        jobs = [job for run in runs for job in run.jobs]
        targets = [*(job.target for job in jobs), *(draft.target for _, draft in drafts)]
        reached = {} if entry.only_dataclasses else start.reached
        return RunResult(
            root=_key(start.root) if start.root else None,
            side=start.side.value,
            answers_for=sum(s.value for s in (Side.DRIVER, Side.WORKER) if answers_for(start, s)),
            reached={_key(function): side.value for function, side in reached.items()},
            claims=tuple(_claim(d, run, names_of(d.site.file), outranked(d)) for run, d in drafts),
            vetoes=tuple(
                {_place_key(*veto): None for run in runs for veto in verdicts[run].vetoes}
            ),
            jobs=tuple(describe_job(job) for job in jobs) if shows_jobs else (),
            is_cut_short=any(run.is_cut_short for run in runs)
            and (bool(jobs) or not (start.root or entry.only_leads_to_ray)),
            assumed=next((each.release for each in targets if each and not each.stated), None),
        )

    return [result(start) for start in program.runs]


def _key(function: Function) -> str:
    return function.scope.file.key(function.node)


def _place_key(code: str, site: Site) -> str:
    return f"{code} {site.file.key(site.node)}"


def _outranked(drafts: list[Draft]) -> Callable[[Draft], bool]:
    spoken = {
        (quieter, about)
        for draft in drafts
        for quieter in OUTRANKS.get(draft.code, ())
        for about in (draft.site, draft.mistake)
        if about is not None
    }
    return lambda draft: (draft.code, draft.site) in spoken or (draft.code, draft.mistake) in spoken


def _claim(draft: Draft, run: Run, names: FileNames, is_outranked: bool) -> Claim:
    editor = Editor(names)
    try:
        fix = draft.fixer(editor) if draft.fixer is not None and not is_outranked else None
    except CannotFix:
        fix = None
    message = draft.message
    if draft.target is not None and not draft.target.stated:
        outcome, separator, remedy = message.rpartition("; ")
        release = draft.target.release
        hedged = outcome.replace(f"on {release}", f"on {release} (assumed)", 1)
        outcome = hedged if hedged != outcome else f"{outcome} (assuming {release})"
        message = outcome + separator + remedy
        fix = fix and fix._replace(applicability="unsafe")
    related = tuple(
        Related(place.span if isinstance(place, Site) else place, label)
        for place, label in draft.causes
        if place is not None
    )
    finding = Finding(
        draft.code, catalog()[draft.code].name, message, draft.site.span, related, fix
    )
    job_site = run.job.site if run.job is not None else None
    sides = tuple(
        (
            names.file.key(node),
            getattr(getattr(node, "name", None), "value", ""),
            side.value,
        )
        for node, side in editor.sides.items()
    )
    job_file = job_site.file.path if job_site is not None else None
    return Claim(
        finding,
        job_file,
        is_outranked,
        sides,
        tuple(editor.forbidden),
        draft.unless_nearby,
        _place_key(draft.code, draft.site),
    )
