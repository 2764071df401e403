"""Hands `resume_from_checkpoint` to the train function, and on to where it asks for a checkpoint.

It goes as a parameter, since a config may be logged, saved or unpacked.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

import libcst as cst

from raylint.analysis.trace.runs import Job, Run
from raylint.analysis.trace.steps import Call, Step
from raylint.analysis.trace.values import Function, Partial, Value
from raylint.fixing.plan import CannotFix
from raylint.knowledge.migration import CHECKPOINT_GETTERS
from raylint.migration import examples
from raylint.migration.job import OldJob, argument_of
from raylint.migration.source import Source
from raylint.rules.api.fix_keywords import remove_arguments
from raylint.source.parsing import Site
from raylint.source.tree import dotted_name

_KEYWORD = "resume_from_checkpoint"
_HARMLESS_DECORATORS = ("staticmethod", "classmethod")
_NEEDS_NO_BRACKETS = (cst.Assign, cst.AnnAssign, cst.Return, cst.Arg, cst.NamedExpr, cst.If)


def migrate_resuming(job: OldJob) -> None:
    by_site: dict[Site, list[Job]] = {}
    for trainer in job.evidence.trainers:
        if trainer.call is not None and _KEYWORD in trainer.call.args.keywords:
            by_site.setdefault(trainer.call.site, []).append(trainer)
    done: set[Site] = set()
    for site, jobs in by_site.items():
        source = job.source_of(site)
        with job.or_block(source, site.node, examples.RESUMING):
            _migrate_trainer(job, source, site.node, jobs, done)


def _migrate_trainer(
    job: OldJob, source: Source, node: cst.CSTNode, jobs: list[Job], done: set[Site]
) -> None:
    if not isinstance(node, cst.Call) or (start := argument_of(node, _KEYWORD)) is None:
        raise CannotFix(f"{_KEYWORD} is not written in this call")
    if dotted_name(start.value) == "None":
        return
    function = argument_of(node, "train_loop_per_worker", 0)
    if function is None or not all(_takes_keywords(each.function) for each in jobs):
        raise CannotFix(f"{_KEYWORD} must go to the train function, which cannot be given it")
    routes = [route for each in jobs if each.run for route in _routes(each.run, node)]
    if not routes or any(_unreached_askers(job)):
        raise CannotFix(f"{_KEYWORD} must go to each get_checkpoint(), and not all were found")
    functions = {site for route in routes for site in _functions_on(job, route)}
    for site in functions - done:
        _add_parameter(job.source_of(site), site.node)
    for asking, *calls in routes:
        if asking.site not in done:
            _fall_back(job.source_of(asking.site), asking.site.node)
        for site in {each.site for each in calls} - done:
            if isinstance(site.node, cst.Call):
                job.source_of(site).add_keyword(site.node, f"{_KEYWORD}={_KEYWORD}")
        done |= {asking.site, *(each.site for each in calls)}
    done |= functions
    opening = source.spelled("<functools.partial>(", node)
    source.wrap(function.value, opening, f", {_KEYWORD}={source.rendered(start.value)})")
    remove_arguments(source, node, [start])


def _takes_keywords(function: Value | None) -> bool:
    if type(function) is Partial:
        is_tunes = function.made_by is not None and function.made_by.name.startswith("ray.")
        return not is_tunes and _takes_keywords(function.callee)
    return type(function) is Function


def _routes(worker: Run, trainer: cst.Call) -> Iterator[list[Step]]:
    """Each `get_checkpoint()`, followed by the calls that lead to it from the train function."""
    for asking in worker.calls(*CHECKPOINT_GETTERS):
        yield list(takewhile(lambda step: step.site.node is not trainer, asking.stack()))


def _unreached_askers(job: OldJob) -> Iterator[cst.CSTNode]:
    for source in job.sources:
        for use in source.uses:
            call = source.names.call_of(use.chain)
            if use.dotted in CHECKPOINT_GETTERS and (
                call is None or not job.evidence.runs_of(call)
            ):
                yield use.chain


def _functions_on(job: OldJob, route: list[Step]) -> Iterator[Site]:
    """With any others that one of its calls may run instead."""
    functions = [step.frame.function for step in route]
    for step in route[1:]:
        calls: list[Call] = job.evidence.calls(step.site.node)
        if not isinstance(step.site.node, cst.Call) or any(each.name for each in calls):
            raise CannotFix(f"{_KEYWORD} must go to a get_checkpoint() that a library calls")
        frames = (frame for run in job.evidence.runs for frame in run.frames)
        functions += (e.function for e in frames if e.call and e.call.site == step.site)
    for function in functions:
        if function is None:
            raise CannotFix(f"{_KEYWORD} must go to a get_checkpoint() outside any function")
        decorators = (dotted_name(e.decorator) for e in getattr(function.node, "decorators", ()))
        if not all(each in _HARMLESS_DECORATORS for each in decorators):
            raise CannotFix(f"{_KEYWORD} must go through {function.name}(), which is decorated")
        site = Site(function.scope.file, function.node)
        if job.source_of(site).names.bindings(_KEYWORD, function.node.body) and _KEYWORD in (
            job.source_of(site).names.names_in(function.node).bindings
        ):
            raise CannotFix(f"{function.name}() has a {_KEYWORD} of its own")
        yield site


def _add_parameter(source: Source, function: cst.CSTNode) -> None:
    if not isinstance(function, cst.FunctionDef | cst.Lambda):
        raise CannotFix
    params, extent, new = function.params, source.file.extent, f"{_KEYWORD}=None"
    star = [params.star_arg] if isinstance(params.star_arg, cst.Param) else []
    written = [*params.posonly_params, *params.params, *star, *params.kwonly_params]
    if params.star_kwarg is not None:
        offset, text = extent(params.star_kwarg)[0], f"{new}, "
    elif params.posonly_params and written[-1] is params.posonly_params[-1]:
        raise CannotFix("a function on the way takes its arguments only by position")
    elif written:
        last = written[-1]
        end = last.default or (last.annotation and last.annotation.annotation) or last.name
        offset, text = source.file.outer_extent(end)[1], f", {new}"
    elif isinstance(function, cst.Lambda):
        offset, text = extent(function)[0] + len("lambda"), f" {new}"
    else:
        offset, text = source.file.text.index("(", extent(function.name)[1]) + 1, new
    source.replace_text(offset, offset, text)


def _fall_back(source: Source, asking: cst.CSTNode) -> None:
    """After a failure the run's own checkpoint comes first."""
    is_bare = (
        isinstance(source.file.parent(asking), _NEEDS_NO_BRACKETS) or asking in source.arguments
    )
    source.wrap(asking, "" if is_bare else "(", f" or {_KEYWORD}{'' if is_bare else ')'}")
