"""Baselines: what they hold, what they let through, and how they merge."""

import json
import os

import pytest
from front_cases import DEFAULT, FIXED_DEFAULT, HANG, notebook

OTHER = "\n\n@dataclass\nclass Other:\n    layers: list = [8, 4]\n"


@pytest.fixture
def adopted(project):
    project.write({"train.py": HANG, "lib/settings.py": DEFAULT}).set('baseline = "known.json"')
    result = project.raylint("--write-baseline", "known.json")
    assert result == (0, "", "known.json now holds 2 findings.\n")
    return project


def test_the_file(adopted):
    assert json.loads(adopted.read("known.json")) == [
        {
            "file": "lib/settings.py",
            "code": "RAY701",
            "scope": "Settings",
            "source": "layers: list = [8, 4]",
        },
        {
            "file": "train.py",
            "code": "RAY301",
            "scope": "train_func",
            "source": 'ray.train.report({"loss": 1.0})',
        },
        {"format": "raylint baseline", "version": 1},
    ]


def test_the_setting_and_the_options(adopted):
    assert adopted.raylint() == (
        0,
        "",
        "No new findings in 2 files (2 in the baseline); 1 job checked.\n",
    )
    assert len(adopted.raylint("--no-baseline").places) == 2
    assert adopted.set().raylint().status == 1
    assert adopted.raylint("--baseline", "known.json").status == 0


def test_it_holds_from_another_folder_and_in_another_checkout(adopted, monkeypatch):
    moved = adopted.folder.rename(adopted.folder.with_name("clone"))
    monkeypatch.chdir(moved / "lib")
    assert adopted.raylint().err == "No new findings in 1 file (1 in the baseline); no job found.\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param(
            "import ray.train\n", '"""\ndef other():\n"""\n\nimport ray.train\n', id="moved"
        ),
        pytest.param('({"loss": 1.0})', "(\n  {'loss': 1.0},  # why\n)", id="reformatted"),
        pytest.param("train_func", "train_loop", id="renamed"),
        pytest.param("train_func():", "train_func(\n    config,\n):", id="new-signature"),
        pytest.param("\n", "\r\n", id="crlf"),
        pytest.param("num_workers=2", "num_workers=8", id="other-count"),
    ],
)
def test_a_finding_is_known_again(adopted, old, new):
    result = adopted.write({"train.py": HANG.replace(old, new)}).raylint()
    assert result == (0, "", "No new findings in 2 files (2 in the baseline); 1 job checked.\n")


@pytest.mark.parametrize("name", ["fit.py", "jobs/train.py"])
def test_a_renamed_file_keeps_its_entries(adopted, name):
    before = adopted.read("known.json")
    os.renames("train.py", name)
    assert (
        adopted.raylint().err == "No new findings in 2 files (2 in the baseline); 1 job checked.\n"
    )
    assert adopted.raylint(name).status == 0
    adopted.raylint("--write-baseline", "known.json")
    assert sorted(adopted.read("known.json").split("\n")) == sorted(
        before.replace("train.py", name).split("\n")
    )


def test_a_copy_of_a_file_is_new(adopted):
    assert adopted.write({"copy.py": HANG}).raylint().places == ["copy.py:8:9: RAY301"]
    os.renames("train.py", "jobs/train.py")
    assert adopted.raylint().places == ["copy.py:8:9: RAY301"]


def test_a_deleted_file_excuses_no_other_function(adopted):
    os.remove("train.py")
    adopted.write({"other.py": HANG.replace("train_func", "tune")})
    assert adopted.raylint().places == ["other.py:8:9: RAY301"]


def test_a_finding_in_a_cell_that_moved(project):
    project.write({"a.ipynb": notebook(DEFAULT)}).raylint("--write-baseline", "known.json")
    project.write({"a.ipynb": notebook("x = 1", DEFAULT)})
    assert "1 in the baseline" in project.raylint("--baseline", "known.json").err


def test_a_twin_above_it_is_the_new_one(adopted):
    text = DEFAULT.replace("\n\n@", OTHER + "\n\n@")
    result = adopted.write({"lib/settings.py": text}).raylint()
    assert (result.status, result.places) == (1, ["lib/settings.py:6:5: RAY701"])


def test_an_entry_serves_one_finding(adopted):
    adopted.write({"lib/settings.py": DEFAULT + OTHER.replace("Other", "Settings")})
    assert adopted.raylint().places == ["lib/settings.py:11:5: RAY701"]


def test_a_mended_finding_does_not_excuse_its_twin_elsewhere(adopted):
    result = adopted.write({"lib/settings.py": FIXED_DEFAULT + OTHER}).raylint()
    assert result.places == ["lib/settings.py:11:5: RAY701"]
    assert "known.json holds 1 finding no longer found" in result.err


def test_a_rule_that_is_not_selected_is_not_taken_for_mended(adopted):
    assert "no longer" not in adopted.raylint("--select", "RAY3").err


def test_a_finding_that_it_holds_is_not_fixed(adopted):
    result = adopted.write({"lib/settings.py": DEFAULT + OTHER}).raylint("--fix")
    assert result.err.endswith("No new findings in 2 files (2 in the baseline); 1 job checked.\n")
    fixed_other = OTHER.replace("[8, 4]", "field(default_factory=lambda: [8, 4])")
    assert (adopted.read("lib/settings.py"), adopted.read("train.py")) == (
        DEFAULT + fixed_other,
        HANG,
    )
    assert adopted.raylint("--diff").out == ""


@pytest.mark.parametrize("argv", ["", "train.py", "--select RAY7"])
def test_writing_keeps_what_was_not_checked(adopted, argv):
    before = adopted.read("known.json")
    adopted.raylint("--write-baseline", "known.json", *argv.split())
    assert adopted.read("known.json") == before


def test_writing_drops_what_is_mended_or_deleted(adopted):
    os.remove("train.py")
    adopted.write({"lib/settings.py": FIXED_DEFAULT}).raylint("--write-baseline", "known.json")
    assert len(json.loads(adopted.read("known.json"))) == 1


def test_writing_never_replaces_another_kind_of_file(adopted):
    result = adopted.raylint("--write-baseline", "train.py")
    assert (result.status, adopted.read("train.py")) == (2, HANG)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (None, "no such baseline"),
        ("{", "not a raylint baseline"),
        ("[]", "not a raylint baseline"),
        ('[3, {"format": "raylint baseline", "version": 1}]', "not a raylint baseline"),
        ('[{"format": "raylint baseline", "version": 2}]', "version 2"),
    ],
)
def test_a_bad_baseline_is_an_error(project, text, complaint):
    project.write({"a.py": "", **({"known.json": text} if text else {})})
    result = project.raylint("--baseline", "known.json")
    assert result.status == 2
    assert complaint in result.err


def merge_two_branches_that_add(project, first, second):
    def commit():
        project.raylint("--write-baseline", "known.json")
        project.git("add", ".")
        project.git("commit", "-m", "change")

    project.git("init", "-b", "main")
    commit()
    for branch, name in (("one", first), ("two", second)):
        project.git("checkout", "-b", branch, "main")
        project.write({name: DEFAULT})
        commit()
    return project.git("merge", "one", "-m", "merge").status


def test_git_merges_two_branches(adopted):
    assert merge_two_branches_that_add(adopted, "a.py", "z.py") == 0
    assert "4 in the baseline" in adopted.raylint().err


def test_a_union_merge_of_neighbouring_lines_is_valid(adopted):
    adopted.write({".gitattributes": "known.json merge=union\n"})
    assert merge_two_branches_that_add(adopted, "y.py", "z.py") == 0
    assert "4 in the baseline" in adopted.raylint().err


def test_writing_resolves_a_conflict(adopted):
    assert merge_two_branches_that_add(adopted, "y.py", "z.py") == 1
    assert "merge conflict" in adopted.raylint().err
    adopted.raylint("--write-baseline", "known.json")
    assert "4 in the baseline" in adopted.raylint().err
