"""What shows that a job spans machines, and which folders each of those has for itself."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.configs import configs_at
from raylint.analysis.trace.defaults import is_stated, with_defaults
from raylint.analysis.trace.logic import Formula
from raylint.analysis.trace.paths import leading_text, start_of
from raylint.analysis.trace.runs import Job, Program, Run, Side
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Value, default_of, fixed, is_none, made_by
from raylint.findings import Span
from raylint.knowledge.checkpoints import STORAGE_VARIABLE, TEMP
from raylint.knowledge.libraries.python import TEMPORARY_DIRECTORY
from raylint.rules.checkpoints.folders import name_within, readable, spelling
from raylint.source.parsing import Site

_NODE_LOCAL = re.compile(r"(/tmp|/var/tmp|/dev/shm|~|/root|/home/[^/]+)(/|$)")
_SET_A_VARIABLE = ("os.environ.__setitem__", "os.environ.setdefault")
_HOMES_IN_RAY_IMAGES = ("/home/ray", "/root")


class Spread(NamedTuple):
    """One piece of evidence."""

    place: Site | Span
    label: str
    path: Formula
    value: Value | None = None


def spreads(program: Program, run: Run, job: Job) -> Iterator[Spread]:
    for cluster in job.clusters:
        if cluster is not None and cluster.workers:
            yield Spread(cluster.workers[0].span, "the cluster has worker nodes", job.path)
    drivers = (each for each in program.all_runs() if each.side is Side.DRIVER)
    for driver in (each for each in drivers if each is run or run.side is not Side.DRIVER):
        for init, given in _addresses(driver, job):
            for path, address in cases_of(run, given, init.path):
                if leading_text(with_defaults(run.logic, address, path)).startswith("ray://"):
                    yield Spread(init.site, "the job runs on a remote cluster", path, address)
    has_several = job.has_several_workers and fixed(default_of(job.workers)) != 1
    for scaling in configs_at(run, job, "scaling_config") if has_several else ():
        for path, strategy in scaling.setting(run, "placement_strategy"):
            if fixed(default_of(strategy)) == "STRICT_SPREAD" and is_stated(strategy):
                several = run.logic.both(path, job.several)
                yield Spread(scaling.call.site, "each worker has its own node", several, strategy)


def _addresses(driver: Run, job: Job) -> Iterator[tuple[Call, Value | None]]:
    """Those that `ray.init` is given before the launch, or else those in its variable."""
    earlier = [call for call in driver.calls() if call.time < job.time]
    given = [(call, call.args.get("address", 0)) for call in earlier if call.name == "ray.init"]
    yield from given
    for call in earlier if all(is_none(address) for _, address in given) else ():
        if call.name in _SET_A_VARIABLE and fixed(call.args.first) == "RAY_ADDRESS":
            yield call, call.args.get("value", 1)


def node_local_text(path: Value) -> str | None:
    """The path as far as it is known, if it lies in a machine's temp or home folder."""
    making = made_by(start_of(path), TEMPORARY_DIRECTORY, "tempfile.mkdtemp")
    if making is not None:
        return None if making.args.get("dir", 2) else f"{TEMP}/*"
    text = readable(spelling(path)).removeprefix("file:").removeprefix("local:")
    return text if _NODE_LOCAL.match(text) else None


def is_shared(job: Job, path: str) -> bool:
    """Whether the job's manifest mounts a volume there or, if it has no such cluster, any file."""
    places = [path.replace("~", home, 1) for home in _HOMES_IN_RAY_IMAGES]
    if not any(job.clusters):
        mounts = [each.rstrip("/") for each in job.surroundings.mount_paths()]
        return any(name_within(mount, place) is not None for mount in mounts for place in places)
    return any(each.shares(place) for each in job.clusters if each for place in places)


def has_default_storage(program: Program, job: Job) -> bool:
    """Train V1 and Tune fall back on the storage that Ray itself was started with."""
    if job.target.v2 and not job.is_tuning:
        return False
    runs = program.all_runs()
    files = {program.file, *(frame.scope.file for run in runs for frame in run.frames)}
    return (
        any(STORAGE_VARIABLE in file.text for file in files)
        or any(STORAGE_VARIABLE in command.environment for command in job.commands())
        or any("storage" in call.args.keywords for run in runs for call in run.calls("ray.init"))
    )
