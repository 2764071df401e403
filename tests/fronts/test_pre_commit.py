"""Both hooks, through real pre-commit, which builds and installs this checkout."""

import shutil
import sysconfig

import pytest
from front_cases import ACROSS_FILES, DEFAULT, FIXED_DEFAULT, LAUNCHER, REPOSITORY, notebook

# The hook's environment borrows libcst and hatchling from this one, so no index is needed.
OFFLINE = {
    "PYTHONPATH": sysconfig.get_path("purelib"),
    "PIP_NO_INDEX": "1",
    "PIP_NO_DEPS": "1",
    "PIP_IGNORE_INSTALLED": "1",
    "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this as "isolation: off".
    "VIRTUALENV_NO_PERIODIC_UPDATE": "1",
}


@pytest.fixture(scope="module")
def hooks(tmp_path_factory):
    """A repository with this checkout's code, committed or not."""
    folder = tmp_path_factory.mktemp("pre-commit") / "raylint"
    shutil.copytree(REPOSITORY / "src", folder / "src", ignore=shutil.ignore_patterns("*.pyc"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(REPOSITORY / name, folder)
    return folder


@pytest.fixture
def commit(project, hooks, monkeypatch):
    """Commits the project's files through one hook."""
    if not (hooks / ".git").exists():
        for argv in (["init"], ["add", "."], ["commit", "-m", "hooks"], ["tag", "v1"]):
            assert project.git("-C", str(hooks), *argv).status == 0
    monkeypatch.setenv("PRE_COMMIT_HOME", str(hooks.parent / "home"))
    project.git("init")
    assert project.module("pre_commit", "install").status == 0

    def through(hook, args=()):
        entry = f"{{repo: '{hooks}', rev: v1, hooks: [{{id: {hook}, args: {list(args)}}}]}}"
        project.write({".pre-commit-config.yaml": f"repos: [{entry}]\n"}).git("add", ".")
        return project.git("commit", "-m", "change", **OFFLINE)

    return through


def test_scripts_and_notebooks_stop_the_commit_unless_excluded(project, commit):
    project.write({"a.py": DEFAULT, "b.ipynb": notebook(DEFAULT), "vendor/c.py": DEFAULT})
    project.set('exclude = ["vendor"]')
    result = commit("raylint", args=["--select", "RAY7"])
    assert result.status == 1
    assert "a.py:6:5: RAY701" in result.err
    assert "b.ipynb:cell 2:6:5: RAY701" in result.err
    assert "vendor" not in result.err


def test_changing_only_the_launcher_stops_the_commit(project, commit):
    project.write({**ACROSS_FILES, "launch.py": LAUNCHER.replace("workers=2", "workers=1")})
    assert commit("raylint").status == 0
    project.write({"launch.py": LAUNCHER})
    assert "loop.py:8:9: RAY302" in commit("raylint").err


def test_changing_only_a_config_file_stops_the_commit(project, commit):
    code = (
        "import json, ray.train\n"
        "ray.train.RunConfig(storage_path=json.load(open('run.json'))['root'])\n"
    )
    project.write({"a.py": code, "run.json": '{"root": "/data"}', "NOTES": "not (Python"})
    assert commit("raylint").status == 0
    project.write({"run.json": '{"root": "data"}'})
    assert "a.py:2:1: RAY503" in commit("raylint").err


def test_a_script_with_no_suffix_stops_the_commit(project, commit):
    project.write({"plan": f"#!/usr/bin/env python3\n{DEFAULT}"})
    assert "plan:7:5: RAY701" in commit("raylint").err


def test_the_fixing_hook(project, commit):
    project.write({"a.py": DEFAULT})
    assert "files were modified by this hook" in commit("raylint-fix").err
    assert project.read("a.py") == FIXED_DEFAULT
    assert commit("raylint-fix").status == 0
    assert ".raylint_cache" not in project.git("ls-files").out
