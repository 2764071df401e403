"""`[tool.raylint]`, and which files are checked."""

import os

import pytest
from fixture_cases import check
from sample_projects import HANGS, SHARES_A_LIST, reported, run, write

from raylint.errors import RaylintError
from raylint.project.files import FileStore
from raylint.project.roots import project_root

BOTH = {"train.py": HANGS, "plan.py": SHARES_A_LIST}
HANG, LIST = "train.py:7 RAY301", "plan.py:6 RAY701"


def project(folder, settings, files=BOTH):
    return write(folder, {"pyproject.toml": f"[tool.raylint]\n{settings}\n", ".git/": "", **files})


def checked(folder, **options):
    """The files that have a finding."""
    return {line.partition(":")[0] for line in reported(folder, **options)}


def plans(*names):
    return dict.fromkeys(names, SHARES_A_LIST)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("", [LIST, HANG]),
        ("select = []", []),
        ('select = ["RAY3"]', [HANG]),
        ('select = ["mutable-dataclass-default"]', [LIST]),
        ('select = ["RAY3"]\nextend-select = ["RAY701"]', [LIST, HANG]),
        ('ignore = ["RAY7"]', [HANG]),
        ('select = ["RAY301"]\nignore = ["RAY3"]', [HANG]),
        ('select = ["RAY"]\nignore = ["report-on-some-ranks"]', [LIST]),
        ('per-file-ignores = {"train.py" = ["RAY3"]}', [LIST]),
        ('per-file-ignores = {"*.py" = ["RAY701"], "other.py" = ["ALL"]}', [HANG]),
        ('per-file-ignores = {"!train.py" = ["ALL"]}', [HANG]),
        ('exclude = ["plan.py"]', [HANG]),
        ('extend-exclude = ["./tr*.py"]', [LIST]),
    ],
)
def test_selection(settings, expected, tmp_path):
    assert reported(project(tmp_path, settings)) == expected


def test_which_settings_file_comes_first(tmp_path):
    project(tmp_path, 'select = ["RAY3"]')
    assert reported(write(tmp_path, {"raylint.toml": 'select = ["RAY7"]'})) == [LIST]
    assert reported(write(tmp_path, {".raylint.toml": ""})) == [LIST, HANG]


def test_a_folder_s_own_settings_leave_it_in_its_project(tmp_path):
    files = {"jobs/raylint.toml": 'ignore = ["RAY3"]', "jobs/train.py": HANGS, **BOTH}
    assert reported(project(tmp_path, "", files)) == [LIST, HANG]
    assert project_root(FileStore(), str(tmp_path / "jobs")).folder == str(tmp_path)


def test_raylint_toml_marks_a_project_that_has_no_other_mark(tmp_path):
    write(tmp_path, {"raylint.toml": "", "jobs/train.py": HANGS})
    assert project_root(FileStore(), str(tmp_path / "jobs")) == (str(tmp_path), True)


def test_a_mistake_in_raylint_toml_is_an_error(tmp_path):
    with pytest.raises(RaylintError, match=r"raylint\.toml: unknown setting `selct`"):
        reported(write(tmp_path, {"raylint.toml": "selct = []", **BOTH}))


def test_options_come_after_settings(tmp_path):
    project(tmp_path, 'ignore = ["RAY301"]')
    assert reported(tmp_path, "RAY3") == [HANG]
    assert reported(tmp_path, extend_select=("RAY301",), ignore=("RAY7",)) == [HANG]
    assert reported(tmp_path, isolated=True) == [LIST, HANG]


@pytest.mark.parametrize("header", ["", "[tool.raylint]\n"])
def test_a_named_settings_file_replaces_the_project_s(header, tmp_path):
    project(tmp_path, 'select = ["RAY7"]', {**BOTH, "ci.toml": f'{header}select = ["RAY3"]'})
    assert reported(tmp_path, config=str(tmp_path / "ci.toml")) == [HANG]


def test_the_nearest_file_with_the_table_holds(tmp_path):
    files = {
        **plans("a/plan.py", "b/plan.py", "c/plan.py"),
        "a/pyproject.toml": "[tool.raylint]",
        "b/pyproject.toml": '[project]\nname = "b"\ndependencies = ["raylint"]',
        "c/pyproject.toml": "[not even TOML",
    }
    assert checked(project(tmp_path, 'ignore = ["RAY7"]', files)) == {"a/plan.py"}


@pytest.mark.parametrize(
    "text",
    [
        '[tool]\nraylint = {ignore = ["RAY7"]}',
        '[tool]\nraylint.ignore = ["RAY7"]',
        '[ tool . "raylint" ]\nignore = ["RAY7"]',
        '[tool.raylint.per-file-ignores]\n"plan.py" = ["RAY7"]',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_spelling_and_encoding_of_the_table(text, encoding, tmp_path):
    data = text.replace("\n", "\r\n").encode(encoding)
    assert reported(write(tmp_path, {**BOTH, "pyproject.toml": data})) == [HANG]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("extend_select = []", ["`extend_select`", "extend-select"]),
        ('select = "RAY3"', ["`select`", "list of strings"]),
        ('select = ["RAY310"]', ["`select`", "RAY310"]),
        ("extend-select = [301]", ["`extend-select`", "list of strings"]),
        ('ignore = ["report-on-some-rank"]', ["`ignore`", "report-on-some-ranks"]),
        ('per-file-ignores = ["a.py:RAY301"]', ["`per-file-ignores`", "table"]),
        ('per-file-ignores = {"a.py" = "RAY301"}', ["`per-file-ignores`", "list"]),
        ('per-file-ignores = {"a.py" = ["E501"]}', ["`per-file-ignores`", "E501"]),
        ('exclude = "build"', ["`exclude`"]),
        ("extend-exclude = true", ["`extend-exclude`"]),
        ('src = "lib"', ["`src`"]),
        ("ray-version = 2.40", ["`ray-version`", "in quotes"]),
        ('ray-version = "latest"', ["`ray-version`", "latest"]),
        ("train-api = 2", ["`train-api`", '"v2"']),
        ('unsafe-fixes = "yes"', ["`unsafe-fixes`", "true or false"]),
        ("baseline = []", ["`baseline`"]),
        ("select = [", ["not valid TOML"]),
    ],
)
def test_an_error_names_the_file_and_the_key(settings, words, tmp_path):
    with pytest.raises(RaylintError) as caught:
        check(project(tmp_path, settings))
    assert [
        w for w in [str(tmp_path / "pyproject.toml"), *words] if w not in str(caught.value)
    ] == []


def test_the_command_and_flake8_both_honour_settings(tmp_path):
    settings = """\
ignore = ["RAY301"]
extend-exclude = ["old"]
per-file-ignores = {"tests/*" = ["RAY701"]}
"""
    project(tmp_path, settings, {**BOTH, **plans("old/plan.py", "tests/unit/plan.py")})
    for argv in (["raylint"], ["flake8", "--select", "RAY"]):
        (line,) = run(tmp_path, *argv).stdout.splitlines()
        assert line.removeprefix(b"./").startswith(b"plan.py:6:5: RAY701")


def test_the_command_and_flake8_both_report_bad_settings(tmp_path):
    project(tmp_path, "ray_version = 1")
    own, through_flake8 = run(tmp_path, "raylint"), run(tmp_path, "flake8", "--select", "RAY")
    assert (own.returncode, own.stdout, through_flake8.returncode) == (2, b"", 1)
    assert b"`ray_version`" in own.stderr and b"`ray_version`" in through_flake8.stdout


def test_standard_input_has_the_settings_of_the_file_that_it_stands_for(tmp_path):
    project(tmp_path, 'per-file-ignores = {"old/*" = ["RAY301"]}', {})
    for name, status in (("old/train.py", 0), ("new/train.py", 1)):
        result = run(tmp_path, "raylint", "-", "--stdin-filename", name, stdin=HANGS.encode())
        assert result.returncode == status


def test_unsafe_fixes_setting(tmp_path):
    text = SHARES_A_LIST.replace("[64]", "SIZES").replace("\n\n@", "\nSIZES = [64]\n\n@")
    for settings, status in (("", 0), ("unsafe-fixes = true", 1)):
        project(tmp_path, settings, {"plan.py": text})
        assert run(tmp_path, "raylint", "--diff").returncode == status


@pytest.mark.parametrize(
    ("pattern", "skipped"),
    [
        ("old", {"old/plan.py", "a/old/plan.py"}),
        ("old/", {"old/plan.py", "a/old/plan.py"}),
        ("./old", {"old/plan.py"}),
        ("a/old", {"a/old/plan.py"}),
        ("a/*", {"a/old/plan.py", "a/older.py"}),
        ("**/old/**", {"old/plan.py", "a/old/plan.py"}),
        ("old*.py", {"a/older.py"}),
        ("{old,a}/plan.py", {"old/plan.py"}),
        ("*.{py,ipynb}", {"old/plan.py", "a/old/plan.py", "a/older.py"}),
        ("[", set()),
        ("\\", set()),
        ("", set()),
    ],
)
def test_exclude_patterns(pattern, skipped, tmp_path):
    files = plans("old/plan.py", "a/old/plan.py", "a/older.py")
    project(tmp_path, f"exclude = ['{pattern}']", files)
    assert checked(tmp_path) == files.keys() - skipped
    for name in files:
        assert checked(tmp_path, only=tmp_path / name) == {name}
        assert checked(tmp_path, only=tmp_path / name, force_exclude=True) == {name} - skipped


def test_an_excluded_folder_may_hold_a_project_with_settings_of_its_own(tmp_path):
    files = {**plans("old/plan.py"), "old/pyproject.toml": "[tool.raylint]"}
    assert checked(project(tmp_path, 'exclude = ["old"]', files)) == set()


def test_an_exclude_option_matches_from_the_project_s_root(tmp_path, monkeypatch):
    project(tmp_path, "", plans("a/old/plan.py", "a/new/plan.py"))
    monkeypatch.chdir(tmp_path / "a")
    for pattern in ("a/old", "./old", str(tmp_path / "a/old")):
        assert checked(tmp_path, extend_exclude=(pattern,)) == {"a/new/plan.py"}


def test_environments_and_tool_folders_are_skipped_unless_named(tmp_path):
    skipped = plans("py311/a.py", "conda/a.py", ".tox/a.py", ".ipynb_checkpoints/a.py")
    marks = {"py311/pyvenv.cfg": "", "conda/conda-meta/": ""}
    project(tmp_path, "", {**skipped, **marks, **plans("env/a.py", "build/a.py")})
    assert checked(tmp_path) == {"env/a.py", "build/a.py"}
    for name in skipped:
        assert checked(tmp_path, only=(tmp_path / name).parent) == {name}


def test_gitignore(tmp_path):
    kept = plans("a/runs.py", "a/keep_tmp.py", "a/top.py", "b/x_tmp.py", "inner/x_tmp.py")
    ignores = {
        ".gitignore": "\ufeffruns/\r\n*_tmp.py\r\n!keep_tmp.py\r\n/top.py\r\n# a/runs.py\r\n",
        "b/.gitignore": "!x_tmp.py\n",
        "inner/.git/": "",
    }
    project(tmp_path, "", {**kept, **ignores, **plans("a/runs/x.py", "a/x_tmp.py", "top.py")})
    assert checked(tmp_path) == kept.keys()
    assert checked(tmp_path, only=tmp_path / "a") == {n for n in kept if n.startswith("a/")}
    assert checked(tmp_path, only=tmp_path / "a/runs") == {"a/runs/x.py"}


def test_a_link_to_a_folder_is_not_followed_when_walking(tmp_path):
    project(tmp_path, "", plans("a/plan.py"))
    os.symlink(tmp_path, tmp_path / "a/loop")
    assert checked(tmp_path) == {"a/plan.py"}
