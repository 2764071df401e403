"""Training that is known to stay on the CPU."""

from __future__ import annotations

import re
from typing import NamedTuple

from raylint.analysis.queries.unseen import has_escaped, may_hide
from raylint.analysis.trace.defaults import is_stated
from raylint.analysis.trace.devices import destination, device_named, device_of, is_move
from raylint.analysis.trace.members import class_member
from raylint.analysis.trace.networks import models_behind, submodules
from raylint.analysis.trace.runs import Job, Run
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import Slot
from raylint.analysis.trace.values import (
    NONE,
    YES,
    Api,
    Dict,
    Obj,
    Place,
    Value,
    default_of,
    fixed,
    is_none,
    options_of,
)
from raylint.knowledge import gpus as known
from raylint.knowledge.known import FRAMEWORKS, KNOWN, WELL_KNOWN
from raylint.knowledge.libraries import deepspeed, lightning
from raylint.knowledge.libraries.ray import PREPARE_MODEL
from raylint.knowledge.library import Booster
from raylint.source.parsing import Site

UNUSED = "it is never used"
_MAY_USE_A_GPU = r"^to$|cuda|device|gpu|prepare_model|accelerat"
_RAYS_STRATEGIES = {rays for _, rays in (lightning.STRATEGIES | deepspeed.STRATEGIES).values()}


class OnTheCpu(NamedTuple):
    site: Site
    why: str
    remedy: str
    rests_on: list[Value]
    outcome: str = UNUSED


def training_on_cpu(run: Run, job: Job) -> OnTheCpu | None:
    calls = run.calls()
    if may_hide(run, _MAY_USE_A_GPU) or any(
        each.place is not Place.CPU for each in job.devices.values()
    ):
        return None
    # A trainer that is given no function runs one of Ray's own.
    own = [job.call] if job.call is not None and is_none(job.function) else []
    frameworks = [
        c for c in (*calls, *own) if c.name in KNOWN.cpu_defaults or c.name in KNOWN.gpu_keywords
    ]
    verdicts = []
    for call in frameworks:
        with run.at(job if call in own else call):
            verdicts.append(_framework_on_cpu(call))
    package = frameworks[0].name.partition(".")[0] if frameworks else ""
    if None in verdicts or any(_may_use_a_gpu(call, package) for call in calls):
        return None
    return verdicts[0] if verdicts else _unmoved_model(run, job)


def _framework_on_cpu(call: Call) -> OnTheCpu | None:
    if booster := KNOWN.cpu_defaults.get(call.name):
        return _booster_on_cpu(call, booster)
    keyword = KNOWN.gpu_keywords[call.name]
    given = call.args.keywords.get(keyword)
    if given is None or not _is_always(given, "cpu"):
        return None
    site = call.argument_site(keyword) or call.site
    found = OnTheCpu(site, f'{keyword} is "cpu"', f'set {keyword}="auto"', [given])
    strategies = options_of(call.args.keywords.get("strategy"))
    if strategies and all(map(_picks_the_workers_gpu, strategies)):
        return found._replace(outcome="the Trainer raises when Ray's strategy gives it the GPU")
    return found


def _picks_the_workers_gpu(strategy: Value) -> bool:
    lineage = strategy.cls.lineage if type(strategy) is Obj and strategy.cls else []
    is_rays = strategy.type_name.removesuffix("()") in _RAYS_STRATEGIES
    return is_rays and class_member(lineage, "root_device") is None


def _is_always(value: Value, *texts: str) -> bool:
    return all(is_stated(each) and fixed(default_of(each)) in texts for each in options_of(value))


def _booster_on_cpu(call: Call, booster: Booster) -> OnTheCpu | None:
    tables = options_of(call.args.get("params", None if call.name.startswith("ray.") else 0))
    given = []
    for table in tables:
        if type(table) is not Dict or not table.is_known_by_default:
            return None
        given += [table.slots[key] for key in booster.keys if key in table.slots]
    if not tables or not all(_is_always(each, *known.CPU_SETTINGS) for each in given):
        return None
    remedy = f'put "{booster.keys[0]}": "{booster.gpu}" in its parameters'
    return OnTheCpu(call.site, f"{booster.name} is not told to use one", remedy, given)


def _may_use_a_gpu(call: Call, framework: str) -> bool:
    """`framework` is the package whose choice of device is known."""
    name, package = call.name, call.name.partition(".")[0]
    if is_move(call):
        device = destination(call)
        return device is None or device.place is not Place.CPU
    if name == PREPARE_MODEL:
        return fixed(call.args.get("move_to_device", 1) or YES) is not False
    if name.startswith(known.STARTS_OTHER_CODE) or call.method == "remote":
        return True
    if name.startswith(known.NEEDS_NO_GPU):
        return False
    targets = (
        value
        for key, value in call.args.keywords.items()
        if re.search("device|gpu|map_location", key)
    )
    if package != framework and not all(_is_cpu(each) for each in targets):
        return True
    if re.search(
        "(?i)cuda|gpu|set_default_|parallel$|fsdp|set_config|config_context",
        name.replace("DistributedDataParallel", ""),
    ):
        return True
    if package == framework or name.startswith("ray."):
        return call.method in ("set_param", "fit") and call.name not in KNOWN.loops
    is_foreign = (
        type(call.callee) is Api and package not in WELL_KNOWN and package not in known.CPU_PACKAGES
    )
    return is_foreign or package in FRAMEWORKS or any(map(_is_gpu, call.context.managers))


def _is_cpu(value: Value) -> bool:
    device = device_named(value)
    return (
        is_none(value)
        or fixed(value) is False
        or (device is not None and device.place is Place.CPU)
    )


def _is_gpu(manager: Value) -> bool:
    device = device_named(manager)
    return device is not None and device.place is not Place.CPU


def _unmoved_model(run: Run, job: Job) -> OnTheCpu | None:
    passes = [call for call in run.calls() if call.method == "backward"]
    trained = [models_behind(call.receiver or NONE) for call in passes]
    if not passes or not all(trained) or run.gaps:
        return None
    parts = [part for models in trained for model in models for part in submodules(model)]
    is_built_here = all(part.made_by is not None for part in parts)
    is_wrapping_unknown = any(
        type(each) is not Obj
        for part in parts
        if type(part) is Obj
        for each in options_of(part.slots.get(Slot.WRAPPED))
    )
    is_placed = any((device := device_of(part)) and device.place is not Place.CPU for part in parts)
    if not is_built_here or is_wrapping_unknown or is_placed or has_escaped(run, parts):
        return None
    remedy = "pass it through prepare_model() and move its batches to get_device()"
    remedy = 'move it and its batches to "cuda"' if job.is_tuning else remedy
    return OnTheCpu(passes[0].site, "nothing moves the model to one", remedy, [])
