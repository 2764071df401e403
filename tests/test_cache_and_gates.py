"""The cache and the gates save time, and never change a result."""

import os
import random
import subprocess
import sys

import pytest
from fixture_cases import CASES, check, checker_for

from raylint.engine import checker as checker_module
from raylint.engine import index
from raylint.project.entries import Entry

LAUNCH = """\
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer
from counts import WORKERS
from loop import work

TorchTrainer(work, scaling_config=ScalingConfig(num_workers=WORKERS)).fit()
"""
LOOP = """\
import ray.train
from ranks import is_main


def work():
    if is_main(ray.train.get_context().get_world_rank()):
        ray.train.report({})
"""
# The versions of a file are equally long, and are written with one time, so only bytes tell.
VERSIONS = {
    "launch.py": [LAUNCH, LAUNCH.replace("num_workers", "use_gpu    "), None],
    "loop.py": [LOOP, LOOP.replace("if is_main(", "if     len("), LOOP.replace("():", "(:)")],
    "counts.py": ["WORKERS = 1\n", "WORKERS = 4\n", None],
    "ranks.py": ["is_main = lambda r: r == 0\n", "is_main = lambda r: r >= 0\n", None],
    "ranks/__init__.py": ["is_main = lambda r: r == 1\n", None, None],
    "src/counts.py": ["WORKERS = 1\n", None],
    "requirements.txt": ["ray==2.61.0\n", "ray==2.40.0\n", None],
    "pyproject.toml": [
        "",
        '[tool.raylint]\ntrain-api = "v1"\n',
        '[tool.raylint]\nexclude = ["la*"]\n',
    ],
}


def put(path, text):
    path.parent.mkdir(exist_ok=True)
    if text is None:
        path.unlink(missing_ok=True)
    else:
        path.write_text(text)
        os.utime(path, (0, 0))


@pytest.fixture
def project(tmp_path):
    for name in ("launch.py", "loop.py", "ranks.py", "requirements.txt", "pyproject.toml"):
        put(tmp_path / name, VERSIONS[name][0])
    return tmp_path


@pytest.mark.parametrize("seed", range(4))
def test_warm_equals_cold_after_random_edits(seed, project):
    choose, outcomes = random.Random(seed).choice, set()
    for _ in range(40):
        name = choose(list(VERSIONS))
        put(project / name, choose(VERSIONS[name]))
        only = choose([None, project / "loop.py"])
        cold = check(project, only=only)
        assert check(project, only=only, use_cache=True) == cold
        outcomes.add(tuple(finding.message for finding in cold))
    assert len(outcomes) > 2


def test_a_warm_run_analyses_nothing(project, monkeypatch):
    cold = check(project, use_cache=True)
    examined = []
    monkeypatch.setattr(checker_module, "check_entries", lambda e, *_: examined.extend(e) or ())
    assert (check(project, use_cache=True), examined) == (cold, [])
    assert cold


@pytest.mark.parametrize("damage", [b"", b"\xff\x00", b"0\n[]", b"[" * 100_000, "truncate", "flip"])
def test_a_damaged_cache_is_harmless(damage, project):
    cold = check(project, use_cache=True)
    files = list((project / ".raylint_cache").glob("*.json"))
    for file in files:
        data = file.read_bytes()
        changed = {"truncate": data[:-9], "flip": data.replace(b"RAY301", b"RAY302")}
        file.write_bytes(changed.get(damage, damage))
    assert files
    assert check(project, use_cache=True) == cold


def test_a_cache_that_cannot_be_written_is_harmless(project):
    (project / ".raylint_cache").write_text("a file, not a folder")
    assert check(project, use_cache=True) == check(project) != []


def test_processes_can_share_a_cache(project):
    argv = [sys.executable, "-m", "raylint", "--quiet"]
    runs = [
        subprocess.Popen(argv, cwd=project, stdout=subprocess.PIPE, text=True) for _ in range(4)
    ]
    (output,) = {run.communicate()[0] for run in runs}
    assert "RAY301" in output
    assert check(project, use_cache=True) == check(project)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_gated_equals_ungated(case, tmp_path, monkeypatch):
    def everything():
        checker = checker_for("ALL")
        return checker.check(checker.named_files([str(tmp_path)])).findings

    case.write(tmp_path)
    gated = everything()
    find_entries = index.find_entries

    def every_file(store, summaries, graph, searches):
        chosen = {entry.path: entry for entry in find_entries(store, summaries, graph)}
        return [chosen.get(p, Entry(p))._replace(only_dataclasses=False) for p in summaries]

    monkeypatch.setattr(index, "find_entries", every_file)
    assert everything() == gated
