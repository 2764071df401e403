"""A walk finds what `git ls-files --cached --others --exclude-standard` lists."""

import os
import random
import shutil
import subprocess

import pytest
from sample_projects import HANGS, IMPORTS, LAUNCH, TRAIN_FUNC, reported, write

from raylint.project.discovery import Discovery
from raylint.project.files import FileStore
from raylint.project.settings import Options, SettingsFinder

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")

FOLDERS = ["", "d/", "d/e/", "d/e/d/", "e/", "e/x y/", "d.py/"]
NAMES = ["a.py", "b1.py", "B.py", "#c.py", "!a.py", "[a].py"]
TREE = [folder + name for folder in FOLDERS for name in NAMES]
PIECES = [
    *("*", "*", "**", "**", "***", "d", "d", "e", "e", "*.py", "a.py", "a*", "?", "d.py", "x y"),
    *("b?.py", "[ab]*", "[!a]*.py", "[^d]", "[a-c]1.py", "[z-a].py", "*[[:digit:]].py", "[]a].py"),
    *(r"\#c.py", "#c.py", r"\!a.py", r"\[a].py", "[a", "a.py\\", r"x\ y", "**.py", "b.py", "."),
]


@pytest.fixture(autouse=True)
def own_settings(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for name in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
    return home


def git(folder, *argv):
    command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.invalid", *argv]
    return subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout.decode()


def listed(folder):
    names = git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return {name for name in names.split("\0") if name.endswith(".py")}


def walked(folder):
    store = FileStore()
    paths = Discovery(store, SettingsFinder(store, Options())).walk(str(folder))
    return {os.path.relpath(path, folder).replace(os.sep, "/") for path in paths}


@pytest.fixture
def checkout(tmp_path):
    git(write(tmp_path / "checkout", dict.fromkeys(TREE, "")), "init", "-q")
    return tmp_path / "checkout"


def ignore_file(rng):
    lines = (
        rng.choice(["", "", "!"])
        + rng.choice(["", "", "/"])
        + "/".join(rng.choices(PIECES, k=rng.choice([1, 1, 1, 2, 2, 3])))
        + rng.choice(["", "", "", "/", "  "])
        for _ in range(rng.randint(0, 6))
    )
    return rng.choice(["\n", "\r\n"]).join(lines)


@pytest.mark.parametrize("is_tracked", [False, True])
def test_generated_ignore_files(checkout, own_settings, is_tracked):
    places = [".gitignore", "d/.gitignore", "d/e/.gitignore", ".git/info/exclude"]
    if is_tracked:
        git(checkout, "add", "d/e/a.py", "e/B.py", "b1.py")
    outcomes = set()
    for seed in range(200):
        rng = random.Random(seed + 1000 * is_tracked)
        files = {place: ignore_file(rng) for place in places}
        write(checkout, files)
        write(own_settings, {"git/ignore": (users := ignore_file(rng))})
        expected = listed(checkout)
        assert walked(checkout) == expected, (files, users)
        outcomes.add(frozenset(expected))
    assert len(outcomes) > 50


@pytest.mark.parametrize("text", ["*\n!*/\n!*.py", "d/**\n!d/e/", "d/**\n!d/e/\n!d/e/*", "/*\n!/d"])
def test_allow_lists(checkout, text):
    write(checkout, {".gitignore": text})
    assert walked(checkout) == listed(checkout)
    assert walked(checkout / "d") == listed(checkout / "d") or not listed(checkout / "d")


def test_gits_settings_count(checkout, tmp_path):
    write(tmp_path, {"mine": "b*.py\n"})
    git(checkout, "config", "core.excludesFile", str(tmp_path / "mine"))
    git(checkout, "config", "core.ignoreCase", "true")
    assert walked(checkout) == listed(checkout)
    assert "B.py" not in walked(checkout)


def test_a_linked_worktree(checkout, tmp_path):
    git(checkout, "add", ".")
    git(checkout, "commit", "-qm", "all")
    git(checkout, "worktree", "add", "-q", str(tmp_path / "linked"))
    write(checkout, {".git/info/exclude": "a.py\nnew.py\n"})
    assert walked(write(tmp_path / "linked", {"new.py": ""})) == set(TREE)


def test_ignore_files_hold_without_git(checkout, monkeypatch):
    expected = listed(write(checkout, {".gitignore": "e/\n"}))
    monkeypatch.setenv("PATH", "")
    assert walked(checkout) == expected


def test_a_program_that_the_repository_names_is_not_run(checkout, tmp_path):
    git(checkout, "add", "a.py")
    git(checkout, "config", "core.fsmonitor", f"touch {tmp_path / 'ran'};:")
    assert walked(write(checkout, {".gitignore": "*"})) == {"a.py"}
    assert not (tmp_path / "ran").exists()


def test_an_allow_list_hides_no_finding(tmp_path):
    write(tmp_path, {".gitignore": "*\n!*/\n!*.py\n", "a/b/train.py": HANGS})
    assert reported(tmp_path) == ["a/b/train.py:7 RAY301"]


def test_a_scripts_folder_is_an_import_root_although_it_is_a_package(tmp_path):
    files = {
        **dict.fromkeys((".git/", "tool/__init__.py", "tool/start/__init__.py"), ""),
        "tool/steps.py": IMPORTS + TRAIN_FUNC,
        "tool/start/one.py": f"{IMPORTS}from steps import train_func\n{LAUNCH}",
    }
    assert reported(write(tmp_path, files), "ALL") == ["tool/steps.py:5 RAY301"]
