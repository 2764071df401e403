"""What is promised of fixes is what is made, and a fix that is withheld says why."""

import os
import re

import pytest
from fixture_cases import CASES
from front_cases import DEFAULT, FIXED_DEFAULT, HANG

from raylint.engine import rehearsal
from raylint.source import writing

SESSION = {
    "launch.py": (
        "from ray.air import session  # type: ignore[attr-defined]\n"
        "from ray.train.torch import TorchTrainer\nfrom ranks import is_first\n\n"
        'TorchTrainer(lambda: session.report({"first": is_first()})).fit()\n'
    ),
    "ranks.py": (
        "from ray.air import session\n\n\n"
        "def is_first():\n    return session.get_world_rank() == 0\n"
    ),
}
HIDDEN_NEXT = """\
import torch
from ray.train.torch import TorchTrainer, prepare_model


def train_func(config):
    next = config["next"]
    print(prepare_model(torch.nn.Linear(2, 1)), next)
    model = prepare_model(torch.nn.Linear(2, 1))
    print(model.device)


TorchTrainer(train_func, train_loop_config={"next": 1}).fit()
"""


def number(pattern, text):
    return int(match[1].replace(",", "")) if (match := re.search(pattern, text)) else 0


@pytest.mark.parametrize("flags", [(), ("--unsafe-fixes",)])
def test_summary_json_diff_and_fix_agree(project, flags):
    for case in (each for each in CASES if each.expected and each.code >= "RAY5"):
        case.write(project.folder / str(case))
    shown = project.raylint("--output-format", "json", *flags)
    grades = [each["fix"]["applicability"] for each in shown.json if each["fix"]]
    promised = len(grades) if flags else grades.count("safe")
    assert number(r"--fix repairs (\d+)", shown.err) == promised > 20
    assert number(r"Would fix (\d+)", project.raylint("--diff", *flags).err) == promised
    made = project.raylint("--fix", "--output-format", "json", *flags)
    assert number(r"Fixed (\d+)", made.err) == promised == len(shown.json) - len(made.json)


def test_a_fix_that_fails_its_trial_is_never_promised_and_says_why(project):
    reason = "it needs Python's own `next`, which is hidden here"
    (finding,) = project.write({"a.py": HIDDEN_NEXT}).raylint("--output-format", "json").json
    assert (finding["fix"], finding["withheld"]) == (None, reason)
    full = project.raylint("--output-format", "full")
    assert f"= note: no fix: {reason}" in full.out
    assert "repairs" not in full.err
    for mode in ("--diff", "--fix"):
        assert f"note: a.py:9: no fix for RAY404: {reason}\n" in project.raylint(mode).err
    assert project.read("a.py") == HIDDEN_NEXT


def test_a_warm_run_tries_no_fix_until_its_code_changes(project, monkeypatch):
    cold = project.write({"train.py": HANG, "other.py": "x = 1\n"}).raylint()
    rehearse, trials = rehearsal.rehearse, []
    monkeypatch.setattr(rehearsal, "rehearse", lambda *a: trials.append(a) or rehearse(*a))
    assert (project.write({"other.py": "x = 2\n"}).raylint(), trials) == (cold, [])
    assert project.write({"train.py": HANG + "x = 3\n"}).raylint() == cold
    assert len(trials) == 1


def test_a_fix_spans_files_and_takes_a_type_pragma_with_its_import(project):
    edits = project.write(SESSION).raylint("--output-format", "json").json[0]["fix"]["edits"]
    assert {each["filename"] for each in edits} == set(SESSION)
    result = project.raylint("--fix", "--unsafe-fixes")
    assert (result.status, result.err.partition("\n")[0]) == (0, "Fixed 2 findings in 2 files.")
    assert not re.search("session|type:", project.read("launch.py") + project.read("ranks.py"))


def test_a_fix_needs_all_its_files_to_be_named(project):
    result = project.write(SESSION).raylint("--fix", "--unsafe-fixes", "launch.py")
    assert "ranks.py is not among the files to check" in result.err
    assert {name: project.read(name) for name in SESSION} == SESSION


def test_a_fix_stays_out_of_a_file_in_which_its_rule_is_off(project):
    project.write(SESSION).set('per-file-ignores = { "ranks.py" = ["RAY603"] }')
    assert "ranks.py, where its rule is off" in project.raylint("--fix", "--unsafe-fixes").err
    assert {name: project.read(name) for name in SESSION} == SESSION


@pytest.mark.parametrize(
    "files",
    [
        {"ranks.py": SESSION["ranks.py"].replace("session\n", "session  # noqa: F401\n")},
        {"tool.py": "import ranks as shared\n\nprint(shared.session)\n"},
    ],
)
def test_an_import_that_is_meant_for_others_stays(project, files):
    assert project.write(SESSION | files).raylint("--fix", "--unsafe-fixes").status == 0
    assert "from ray.air import session" in project.read("ranks.py")


@pytest.mark.parametrize("obstacle", ["read-only", "the last rename fails"])
def test_all_files_of_a_fix_are_written_or_none(project, monkeypatch, obstacle):
    def replace(draft, target, real=os.replace):
        if target.endswith("ranks.py"):
            raise OSError(5, "Input/output error")
        real(draft, target)

    project.write({**SESSION, "apart.py": DEFAULT})
    if obstacle == "read-only":
        os.chmod("ranks.py", 0o444)
    else:
        monkeypatch.setattr(writing.os, "replace", replace)
    result = project.raylint("--fix", "--unsafe-fixes", "--no-cache")
    assert (result.status, project.read("apart.py")) == (2, FIXED_DEFAULT)
    assert "launch.py: not fixed, and left as it was: its fix spans a file" in result.err
    assert {name: project.read(name) for name in SESSION} == SESSION
    assert not list(project.folder.glob(".raylint-*"))


def test_hard_links_stay_one_file(project):
    project.write({"a.py": DEFAULT})
    os.link("a.py", "b.py")
    assert project.raylint("--fix").status == 0
    assert (os.path.samefile("a.py", "b.py"), project.read("b.py")) == (True, FIXED_DEFAULT)
    assert not list(project.folder.glob(".raylint-*"))


def test_extended_attributes_are_kept(project):
    project.write({"a.py": DEFAULT})
    try:
        os.setxattr("a.py", "user.origin", b"lab")
    except (AttributeError, OSError):
        pytest.skip("needs a file system with extended attributes")
    assert project.raylint("--fix").status == 0
    assert (os.getxattr("a.py", "user.origin"), project.read("a.py")) == (b"lab", FIXED_DEFAULT)


def test_a_fix_is_tried_against_the_ray_that_its_finding_assumed(project):
    script = HANG.replace("ray.train.ScalingConfig", "ray.air.ScalingConfig")
    project.write({"a.py": "import ray.air\n" + script, "requirements.txt": "ray>=2.20\n"})
    assert "--fix --unsafe-fixes repairs 1." in project.raylint("--select", "RAY604").err
