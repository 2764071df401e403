"""What the timeline says of a release is true of that release: here, of the newest."""

import json
from contextlib import closing
from pathlib import Path

import pytest

from proofs.harness.environments import NEWEST, NEWEST_V1
from proofs.harness.isolation import CannotIsolate, isolation
from proofs.harness.linting import ENTRY
from proofs.harness.sandbox import Sandboxes, Setup
from raylint.knowledge import migration, timeline
from raylint.knowledge.timeline import Release

pytestmark = pytest.mark.ray

PROBE = Path(__file__).with_name("timeline_probe.py")
LOADERS = ("ray", "ray.data", "ray.air", "ray.train", "ray.train.torch", "ray.tune")
# The timeline describes a minor release by its last patch.
TRUE_OF_A_LATER_PATCH = {"2.7.0": [("call raises", "ray.tune.checkpoint_dir")]}


def claims_about(release):
    modules = [name for name in timeline.subjects() if timeline.holds(name, "module")]
    for loader in LOADERS:
        yield "loads no more", loader, modules, sorted(timeline.loaded_by([loader], release))
    for name in timeline.subjects():
        absence = timeline.absence(name, release)
        if absence is None:
            yield from claims_about_present(name, release)
        elif absence.name == name and name in modules:
            yield "import raises" if absence.raises else "is no module", name
        elif absence.name == name and absence.raises:
            yield "call raises", name
    if timeline.absence("ray.train.Checkpoint", release) is None:
        for method in sorted(migration.LOST_CHECKPOINT_METHODS):
            yield "lacks", "ray.train.Checkpoint", method


def claims_about_present(name, release):
    is_module = timeline.holds(name, "module", release)
    if is_module:
        yield "imports", name
    for member in sorted(timeline.words(name, "has")):
        absence = timeline.absence(f"{name}.{member}", release)
        if absence is not None and not absence.raises:
            yield "lacks", name, member
        elif is_module and member in timeline.words(name, "has", release):
            yield "has", name, member
    for arity in timeline.words(name, "arity", release):
        yield "has signature", name, int(arity), sorted(timeline.words(name, "takes", release))
    # A function such as tune.run would start Ray before it looked at its arguments.
    # Under V1, this trainer of V2's fails on its ScalingConfig before it does.
    is_unbuildable = name.endswith(".JaxTrainer") and not release.v2
    if name.rpartition(".")[2][0].isupper() and not is_unbuildable:
        for verb in ("rejects", "rejects-unless-none"):
            yield from (("rejects", name, key) for key in timeline.words(name, verb, release))


@pytest.mark.parametrize("environment", [NEWEST, NEWEST_V1], ids=lambda each: each.name)
def test_timeline_is_true(environment):
    check_timeline(environment)


def check_timeline(environment):
    try:
        isolation()
    except CannotIsolate as error:
        pytest.skip(str(error))
    release = Release(tuple(map(int, environment.ray.split(".")[:2])), environment.is_v2)
    program = {ENTRY: PROBE.read_text(), "claims.json": json.dumps(list(claims_about(release)))}
    with closing(Sandboxes()) as sandboxes:
        sandbox = sandboxes.get(Setup(environment, {}, has_real_gpus=False))
        run = sandbox.run(program, patch="", needs_cluster=False, fresh_imports=True)
    tried = run.value("tried")
    print(environment.name, tried)
    assert run.value("untrue") == TRUE_OF_A_LATER_PATCH.get(environment.ray, [])
    assert tried.pop("not tried", 0) < sum(tried.values())
