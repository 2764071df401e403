"""The ways in which a Lightning `Trainer` fails to join the processes that Ray has started."""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from raylint.analysis.queries.ranks import several_ranks_reach, with_several_workers
from raylint.analysis.trace.defaults import is_commanded
from raylint.analysis.trace.logic import FALSE, Formula
from raylint.analysis.trace.runs import Job
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import NONE, Dict, Value, default_of, fixed
from raylint.rules.frameworks.lightning_trainers import (
    AUTOMATIC,
    Environment,
    Strategy,
    Trainer,
    stated,
)
from raylint.rules.wording import counted

_PLUGIN = "plugins=[RayLightningEnvironment()]"
_RAYS_WAY = f"give it one of Ray's strategies, such as RayDDPStrategy(), and {_PLUGIN}"
_IN_A_JOB = "train it in a TorchTrainer with RayDDPStrategy(), or set devices=1"


class Fault(NamedTuple):
    message: str
    use: Call
    """The call at which it shows."""
    rests_on: tuple[Value | None, ...] = ()


def refusal(trainer: Trainer) -> Fault | None:
    """`prepare_trainer` checks the classes, however many workers there are."""
    for call in trainer.preparings():
        strategy = trainer.strategy(call.path)
        if call.context.handles("RuntimeError") and _is_alone_in_try(call):
            continue
        if strategy not in (Strategy.UNKNOWN, Strategy.RAYS):
            message = (
                f"prepare_trainer() refuses this Trainer's strategy with an error; {_RAYS_WAY}"
            )
            return Fault(message, call, (trainer.construction.args.get("strategy"),))
        is_wrong = trainer.environment(call.path) in (Environment.DEFAULT, Environment.OTHER)
        if strategy is Strategy.RAYS and is_wrong:
            message = "prepare_trainer() refuses this Trainer's cluster environment with an error"
            return Fault(f"{message}; give it {_PLUGIN}", call)
    return None


def _is_alone_in_try(call: Call) -> bool:
    attempt = call.site.file.enclosing(call.site.node, cst.Try)
    return attempt is not None and len(attempt.body.body) == 1


def fault_in_worker(trainer: Trainer, job: Job, loop: Call) -> Fault | None:
    if trainer.strategy(loop.path) is Strategy.LAUNCHING:
        return Fault(
            "this Trainer's strategy starts processes of its own inside each worker, which cannot "
            f"join the job's process group; {_RAYS_WAY}",
            loop,
            (trainer.construction.args.get("strategy"),),
        )
    is_shared = job.has_several_workers and several_ranks_reach(trainer.run, loop)
    path = with_several_workers(trainer.run, loop) if job.has_several_workers else loop.path
    if path == FALSE or (job.has_several_workers and not is_shared):
        return None
    message = _disagreement(trainer, job, loop, path)
    given = (trainer.construction.args.get(name) for name in ("strategy", "devices", "num_nodes"))
    return Fault(message, loop, tuple(given)) if message else None


def _disagreement(trainer: Trainer, job: Job, loop: Call, path: Formula) -> str | None:
    """How the Trainer's idea of the world differs from the job's."""
    strategy, environment = trainer.strategy(path), trainer.environment(path)
    is_settled = environment in (Environment.UNKNOWN, Environment.OTHER) or (
        environment is Environment.RAYS and strategy is Strategy.RAYS
    )
    if strategy in (Strategy.UNKNOWN, Strategy.ADAPTED) or trainer.has_own_environment(path):
        return None
    devices, nodes = trainer.number_of("devices", path), trainer.number_of("num_nodes", path)
    nodes = 1 if nodes == AUTOMATIC else nodes
    if devices == AUTOMATIC and _is_on_cpu(trainer, job, path):
        devices = 1
    is_single = strategy is Strategy.AUTOMATIC and devices == nodes == 1
    if is_single or strategy is Strategy.SINGLE:
        if loop.method != "fit" or not job.has_several_workers:
            return None
        return (
            "this Trainer runs on one device and knows nothing of the other workers, so each "
            f"trains a model of its own; {_RAYS_WAY}"
        )
    if is_settled or type(nodes) is not int or devices is None:
        return None
    remedy = f"give it {_PLUGIN}" if strategy is Strategy.RAYS else _RAYS_WAY
    if type(devices) is int:
        return _miscount(devices * nodes, job, remedy)
    # A worker sees the GPUs of all the workers on its node, and Lightning counts those.
    is_chosen = strategy is Strategy.PLAIN or nodes > 1 or _is_packed(job)
    if is_chosen or loop.method != "fit" or not job.has_several_workers:
        return None
    return (
        "this Trainer takes its world size from the devices of one node, so it fails or trains "
        f"alone unless all workers are GPU workers on the same node; {remedy}"
    )


def _miscount(expected: int, job: Job, remedy: str) -> str | None:
    workers = fixed(stated(job.workers))
    if type(workers) is not int or (job.worker_count is None and workers == expected == 1):
        if expected > 1:
            return None
        has = "several workers"
    elif workers == expected:
        return None
    else:
        is_certain = job.worker_count is not None or is_commanded(job.workers)
        has = counted(workers, "worker") + ("" if is_certain else " by default")
    is_more = type(workers) is int and expected > workers
    outcome = "part of the data is never read" if is_more else "the other ranks fail"
    return (
        f"this Trainer's devices and num_nodes make a world of {expected}, but the job has {has}, "
        f"so {outcome}; {remedy}"
    )


def _is_on_cpu(trainer: Trainer, job: Job, path: Formula) -> bool:
    accelerators = {fixed(stated(each)) for each in trainer.given("accelerator", path)}
    return accelerators == {"cpu"} or fixed(job.use_gpu) is False


def _is_packed(job: Job) -> bool:
    scaling = (job.scaling or NONE).made_by
    return scaling is not None and fixed(scaling.args.get("placement_strategy")) == "STRICT_PACK"


def fault_in_trial(trainer: Trainer, job: Job, loop: Call) -> Fault | None:
    """Lightning starts its other processes by running the command line again, which is Ray's."""
    path = loop.path
    if trainer.strategy(path) not in (Strategy.AUTOMATIC, Strategy.PLAIN):
        return None
    devices = trainer.number_of("devices", path)
    accelerators = {fixed(stated(each), "?") for each in trainer.given("accelerator", path)}
    if devices == AUTOMATIC and accelerators <= {None, AUTOMATIC, "gpu", "cuda"}:
        devices = _reserved_gpus(job)
    if (
        type(devices) is not int
        or devices < 2
        or trainer.environment(path) is not Environment.DEFAULT
    ):
        return None
    return Fault(
        f"Lightning cannot start the other processes for {devices} devices from inside a trial, so "
        f"the trial waits for them until it times out; {_IN_A_JOB}",
        loop,
        tuple(trainer.construction.args.get(name) for name in ("strategy", "devices")),
    )


def _reserved_gpus(job: Job) -> int | None:
    resources = job.trial_resources
    entries = resources.slots if type(resources) is Dict else {}
    count = fixed(default_of(entries.get("gpu") or entries.get("GPU")))
    return int(count) if isinstance(count, int | float) else None
