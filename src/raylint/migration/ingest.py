"""Rewrites the Ray Data calls that feed a job."""

from __future__ import annotations

import libcst as cst

from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Dict, is_none, options_of
from raylint.knowledge.uncharted import DATASET
from raylint.migration import examples
from raylint.migration.job import OldJob, argument_of
from raylint.rules.api.fix_keywords import remove_arguments

_BY_BATCH = ("iter_batches", "iter_torch_batches", "iter_tf_batches", "to_tf")


def migrate_ingest(job: OldJob) -> None:
    for source, member in job.members(*_BY_BATCH, "iter_rows"):
        if (call := source.names.call_of(member)) is None:
            continue
        blocks, batches = (argument_of(call, f"prefetch_{unit}") for unit in ("blocks", "batches"))
        if member.attr.value == "iter_rows":
            remove_arguments(source, call, [each for each in (blocks, batches) if each])
        elif blocks is not None and batches is not None:
            remove_arguments(source, call, [blocks])
        elif blocks is not None and blocks.keyword is not None:
            source.replace(blocks.keyword, "prefetch_batches")
    for source, member in job.members("fully_executed", "lazy"):
        if member.attr.value == "fully_executed":
            source.replace(member.attr, "materialize")
        elif any(each.type_name == f"{DATASET}()" for each in job.evidence.origins(member.value)):
            source.drop_member(member)
    _keep_the_split(job)


def _keep_the_split(job: OldJob) -> None:
    """Up to Ray 2.6, only the dataset called "train" was split between the workers."""
    for call in {each.call.site: each.call for each in job.evidence.trainers if each.call}.values():
        given = [
            each for each in options_of(call.args.keywords.get("datasets")) if not is_none(each)
        ]
        keys = {key for each in given for key in (each.slots if type(each) is Dict else [None])}
        if keys <= {"train"} or job.is_for_air is False:
            continue
        source, node = job.source_of(call.site), call.site.node
        if "dataset_config" in call.args.keywords:
            _state_the_split(job, call.args.keywords["dataset_config"].made_by)
        elif job.is_for_air and isinstance(node, cst.Call) and not call.args.more_keywords:
            splitting = f"<ray.train.DataConfig>(datasets_to_split=[{source.quoted('train')}])"
            source.add_keyword(node, source.spelled(f"dataset_config={splitting}", node))
        else:
            reason = (
                'Ray 2.6 split only the "train" dataset between workers and later releases split '
                "all, and nothing shows which this job expects"
            )
            job.block(source, node, reason, examples.SPLITTING)


def _state_the_split(job: OldJob, made: Call | None) -> None:
    if made is None or not made.name.endswith(".DataConfig") or not job.is_for_air:
        return
    if made.args.get("datasets_to_split", 0) is None and isinstance(made.site.node, cst.Call):
        source = job.source_of(made.site)
        source.add_keyword(made.site.node, f"datasets_to_split=[{source.quoted('train')}]")
