"""What a job's pins leave it to run on, and which packages its code needs."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from raylint.analysis.syntax.lexical import Import
from raylint.analysis.trace.runs import Job, Run
from raylint.analysis.trace.values import Api, is_none, options_of
from raylint.knowledge.compatibility import Versions
from raylint.knowledge.known import KNOWN
from raylint.knowledge.libraries.ray import REPORT_CALL
from raylint.knowledge.versions import Pin, Target
from raylint.project.pins.ranges import admitted
from raylint.source.parsing import Site


def confining_pins(target: Target, versions: Versions) -> list[Pin] | None:
    """The pins that admit none but these versions; None if another could be installed.

    The list is empty for a Ray that an option or a setting gave.
    """
    pins = [pin for pin in target.pins if pin.package == versions.package]
    if versions.package == "ray" and target.stated:
        is_confined = versions.holds(target.version)
    else:
        is_confined = _confine(pins, versions)
    if not is_confined:
        return None
    return next(([pin] for pin in pins if _confine([pin], versions)), pins)


def _confine(pins: list[Pin], versions: Versions) -> bool:
    samples = admitted(pins, (versions.end or versions.first,)) if pins else ()
    return bool(samples) and all(map(versions.holds, samples))


def reported_checkpoint(job: Job) -> Site | None:
    """Where the workers hand Ray a checkpoint."""
    for call in job.run.calls() if job.run is not None else ():
        if call.name == REPORT_CALL:
            given = options_of(call.args.keywords.get("checkpoint")) or call.args.positional[1:2]
            if any(not is_none(each) for value in given for each in options_of(value)):
                return call.site
        elif call.name in KNOWN.report_callbacks:
            return call.site
    return None


def use_of(module: str, driver: Run, job: Job) -> Site | None:
    """An import of the module, or a call into it, that nothing guards."""
    runs = [driver, *([job.run] if job.run is not None else [])]
    files = dict.fromkeys(frame.scope.file for run in runs for frame in run.frames)
    prefix = module + "."
    for file in (*([job.site.file] if job.site else []), *files):
        for each in _top_level_imports(file.module):
            if (each.loaded + ".").startswith(prefix):
                return Site(file, each.statement)
    for run in runs:
        for call in run.calls():
            is_guarded = call.context.handles("ImportError") or not run.always_reaches(call)
            written = call.callee.written if type(call.callee) is Api else ""
            if written.startswith(prefix) and not is_guarded:
                return call.site
    return None


def _top_level_imports(module: cst.Module) -> Iterator[Import]:
    for line in module.body:
        for node in line.body if isinstance(line, cst.SimpleStatementLine) else ():
            if isinstance(node, cst.Import | cst.ImportFrom):
                aliases = () if isinstance(node.names, cst.ImportStar) else node.names
                yield from (Import(node, alias) for alias in aliases)
