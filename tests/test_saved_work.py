"""The work that is spared on layered projects, and that nothing is lost with it."""

import itertools
import random
from pathlib import Path

import pytest
from fixture_cases import check, checker_for

from raylint.analysis.machine import budget
from raylint.analysis.trace.logic import FALSE, Logic
from raylint.engine import pool
from raylint.engine.repair import repair

LAUNCHER = """\
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer
from loop import work


class Launcher:
    def start(self, workers=2):
        TorchTrainer(work, scaling_config=ScalingConfig(num_workers=workers)).fit()
"""
LOOP = """\
import ray.train


def work():
    if ray.train.get_context().get_world_rank() == 0:
        ray.train.report({})
"""
LABELS = """\
REGISTRY = {}


def _indent(text):
    lines = [line for line in text.splitlines() if line.strip()]
    return min(len(line) - len(line.lstrip()) for line in lines[1:]) if len(lines) > 1 else 0


def public(definition):
    text = definition.__doc__ or ""
    definition.__doc__ = text.rstrip() + "\\n\\n" + " " * _indent(text) + "Public."
    definition.is_public = True
    return definition


def registered(definition):
    if definition.enabled:
        REGISTRY["chosen"] = definition
    return public(definition)
"""


@pytest.fixture
def project(tmp_path):
    def write(**files):
        (tmp_path / "pyproject.toml").write_text('[tool.raylint]\nray-version = "2.61"\n')
        for name, text in files.items():
            (tmp_path / f"{name}.py").write_text(text)
        return tmp_path

    return write


@pytest.fixture
def analysed(monkeypatch):
    """The results of the entries that are analysed, by name."""
    results, check_entry = {}, pool.check_entry

    def watched(entry, *rest):
        results[Path(entry.path).stem] = result = check_entry(entry, *rest)
        return result

    monkeypatch.setattr(pool, "check_entry", watched)
    return results


def found(folder, **options):
    return [(Path(each.span.path).stem, each.code) for each in check(folder, **options)]


@pytest.mark.parametrize(
    ("name", "text", "is_entry"),
    [
        ("main", "from launch import Launcher\nLauncher().start()\n", True),
        ("main", '"""Use:\n\nfrom ray import train\n"""\n', False),
        ("main", '"""Use:\n\nimport x\n"""\nfrom ray import train\n', True),
        ("main", '"""Unclosed.\n\nfrom ray import train\n', True),
        ("main", "from typed import show\nshow(None)\n", False),
        ("main", "from typed import make\nmake().start()\n", True),
        ("main", "# A dataclass would do.\nfrom dataclasses import field\n", False),
    ],
)
def test_which_files_are_entries(project, analysed, name, text, is_entry):
    typed = (
        "from launch import Launcher\n"
        "def show(given: list[Launcher] | None = None) -> Launcher:\n    return given\n"
        "def make(kind: type = Launcher):\n    return kind()\n"
    )
    assert ("loop", "RAY301") in found(
        project(launch=LAUNCHER, loop=LOOP, typed=typed, **{name: text})
    )
    assert (name in analysed) == is_entry


@pytest.mark.parametrize(
    "tools",
    [
        "from dataclasses import dataclass as settings\n",
        "import dataclasses\nsettings = dataclasses.dataclass(frozen=True)\n",
    ],
)
def test_a_dataclass_decorator_of_another_file_is_seen(project, tools):
    options = "from tools import settings\n@settings\nclass Options:\n    layers: list = [1]\n"
    assert found(project(tools=tools, options=options)) == [("options", "RAY701")]


def test_a_function_has_a_run_of_its_own_only_while_no_job_runs_it(project, analysed):
    folder = project(launch=LAUNCHER.replace("workers=2", "").replace("=workers", "=1"), loop=LOOP)
    assert found(folder, use_cache=True) == []
    assert len(analysed["loop"].runs) == 1
    project(launch="")
    assert found(folder, use_cache=True) == [("loop", "RAY301")]


@pytest.mark.parametrize("steps", [150_000, 100])
def test_a_test_launches_its_job_unless_that_is_too_costly(project, analysed, monkeypatch, steps):
    test = "from launch import Launcher\ndef test_it():\n    Launcher().start(1)\n"
    loop = LOOP + "    step = 0\n" * 200 + "    rest()\n    rest()\ndef rest():\n    pass\n"
    monkeypatch.setattr(budget, "_STEPS_PER_CHARACTER", 0)
    monkeypatch.setattr(budget, "_STEPS_PER_ENTRY", steps)
    findings = found(project(launch=LAUNCHER, loop=loop, test_it=test))
    is_costly = steps == 100
    assert (analysed["test_it"].runs == ()) == is_costly
    assert findings == ([("loop", "RAY301")] if is_costly else [])


@pytest.mark.parametrize("steps", [150_000, 100])
def test_a_job_is_migrated_only_if_it_is_followed_in_full(project, monkeypatch, steps):
    loop = (
        "from ray.air import session\ndef rest():\n    pass\ndef work():\n"
        + "    step = session.get_world_rank()\n" * 60
        + "    rest()\n    rest()\n"
    )
    folder = project(launch=LAUNCHER, loop=loop)
    (folder / "requirements.txt").write_text("ray==2.7.0\n")
    monkeypatch.setattr(budget, "_STEPS_PER_CHARACTER", 0)
    monkeypatch.setattr(budget, "_STEPS_PER_ENTRY", steps)
    checker = checker_for(unsafe_fixes=True)
    result = repair(checker, checker.named_files([str(folder)]))
    reasons = [each.reason for job in result.outcome.migrations for each in job.blockers]
    assert bool(result.changes) == (steps > 100)
    assert ["too costly" in each for each in reasons] == [True] * (steps == 100)


def test_a_helper_named_alone_counts_the_job_that_runs_it(project):
    loop = "from steps import work as step\ndef work():\n    step()\n"
    folder = project(launch=LAUNCHER, loop=loop, steps=LOOP)
    outcome = checker_for().check([str(folder / "steps.py")])
    assert (len(outcome.findings), outcome.jobs) == (1, (1, 0))


def test_a_default_s_module_is_run_only_when_the_default_is_needed(project, analysed):
    launch = "from counts import WORKERS\n" + LAUNCHER.replace("workers=2", "workers=WORKERS")
    folder = project(launch=launch + "Launcher().start(2)\n", loop=LOOP, counts="WORKERS = 1\n")
    assert found(folder) == [("loop", "RAY301")]
    assert str(folder / "counts.py") not in analysed["launch"].files
    assert found(project(launch=launch + "Launcher().start()\n")) == []


@pytest.mark.parametrize(
    ("decorator", "guard", "expected"),
    [
        ("registered", 'REGISTRY["chosen"].workers', []),
        ("public", "1 if Second.is_public else 2", [("loop", "RAY301")]),
    ],
)
def test_a_decorator_that_is_not_run_again_leaves_nothing_wrong(
    project, decorator, guard, expected
):
    """A registry is still filled. A label is not known, rather than what the base class has."""
    classes = (
        f"from labels import REGISTRY, {decorator}\n"
        "class Base:\n    is_public = False\n    workers = 1\n"
        f"@{decorator}\nclass First(Base):\n    enabled = False\n"
        f"@{decorator}\nclass Second(Base):\n    enabled = True\n"
    )
    launch = f"{LAUNCHER}from classes import REGISTRY, Second\nLauncher().start({guard})\n"
    assert found(project(launch=launch, loop=LOOP, labels=LABELS, classes=classes)) == expected


def test_a_loop_keeps_its_record_if_another_would_be_cut_short(project, monkeypatch):
    loop = (
        "import ray.train\n"
        "def share(step):\n"
        + "    step = step + 1\n"
        * 100
        + "    if ray.train.get_context().get_world_rank() == 0:\n        ray.train.report({})\n"
        "def work():\n    a = b = c = 0\n"
        "    for _ in range(100):\n        a, b, c = b, c, input()\n        share(a)\n"
    )
    folder = project(launch=LAUNCHER + "Launcher().start()\n", loop=loop)
    monkeypatch.setattr(budget, "_STEPS_PER_CHARACTER", 0)
    monkeypatch.setattr(budget, "_STEPS_PER_ENTRY", 1_000)
    monkeypatch.setattr(budget, "_STEPS_LEFT_FOR_A_JOB", 0)
    checker = checker_for("RAY301")
    outcome = checker.check(checker.named_files([str(folder)]))
    assert (len(outcome.findings), outcome.jobs) == (1, (1, 0))


def test_a_job_stands_whose_launcher_a_trial_had_to_skip(project, monkeypatch):
    search = (
        "from ray import tune\nfrom launch import Launcher\n"
        "def trial(config):\n    launcher = Launcher()\n"
        + "    config = dict(config)\n" * 300
        + "    launcher.start()\ntune.Tuner(trial).fit()\n"
    )
    folder = project(launch=LAUNCHER, loop=LOOP, search=search)
    monkeypatch.setattr(budget, "_STEPS_PER_CHARACTER", 0)
    monkeypatch.setattr(budget, "_STEPS_PER_ENTRY", 200)
    checker = checker_for("RAY301")
    outcome = checker.check(checker.named_files([str(folder)]))
    assert (len(outcome.findings), outcome.jobs) == (1, (2, 1))


@pytest.mark.parametrize("seed", range(5))
def test_questions_that_build_no_formula_agree_with_those_that_do(seed):
    logic, choose = Logic(), random.Random(seed).choice
    formulas = [logic.new_fact() for _ in range(5)]
    for _ in range(40):
        join = choose([logic.both, logic.either, logic.without, logic.differ])
        formulas.append(join(choose(formulas), choose(formulas)))
    for one, other in itertools.product(formulas, repeat=2):
        both = logic.both(one, other)
        assert logic.possible(one, other) == (both != FALSE)
        assert logic.possible(logic.up_to(one, other), other) == (both != FALSE)
        assert logic.implies(one, other) == (both == one)
        assert logic.both(logic.given(other, one), one) == both
