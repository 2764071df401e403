"""The plugin, through real flake8."""

import sys

import pytest
from front_cases import ACROSS_FILES, DEFAULT, HANG


def flake8(project, *argv, **keywords):
    result = project.module("flake8", "--extend-ignore", "E,F,W", *argv, **keywords)
    assert result.err == ""
    return result._replace(out=result.out.replace("./", ""))


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_it_is_on_once_installed_and_says_what_the_command_says(project, jobs):
    project.write(
        {
            **ACROSS_FILES,
            "a.py": DEFAULT,
            "b.py": "é = 1; " + HANG.replace(":\n        ray", ": é; ray"),
        }
    )
    result = flake8(project, "--jobs", jobs)
    assert (result.status, len(result.places)) == (1, 3)
    assert result.out == project.raylint().out


def test_stdin_is_the_only_source_of_its_file(project):
    project.write({**ACROSS_FILES, "loop.py": "def train_func():\n    pass\n"})
    result = flake8(project, "--stdin-display-name", "loop.py", "-", stdin=ACROSS_FILES["loop.py"])
    assert result.places == ["loop.py:8:9: RAY302"]
    assert flake8(project, "-", stdin=DEFAULT).places == ["stdin:6:5: RAY701"]


def test_options_on_the_command_line_and_in_flake8s_settings(project):
    project.write({"train.py": HANG})
    assert "fails" in flake8(project, "--raylint-train-api", "v1").out
    assert "hangs" in flake8(project).out
    assert (
        "fails" in flake8(project.write({".flake8": "[flake8]\nraylint-ray-version = 2.44\n"})).out
    )


@pytest.mark.parametrize(
    ("argv", "code"),
    [([], "RAY703"), (["--select", "RAY6"], "RAY601"), (["--ignore", "RAY703"], "RAY601")],
)
def test_old_code_is_reported_whichever_rules_flake8_keeps(project, argv, code):
    project.write({"requirements.txt": "ray\n", "old.py": "from ray.air import Checkpoint\n"})
    assert flake8(project, *argv).places == [f"old.py:1:21: {code}"]


def test_pyproject_is_read(project):
    project.write({"a.py": DEFAULT, "b.py": DEFAULT, "c.py": DEFAULT})
    project.set('exclude = ["a.py"]', 'per-file-ignores = {"b.py" = ["RAY7"]}')
    assert flake8(project).places == ["c.py:6:5: RAY701"]


def test_noqa_is_left_to_flake8_and_our_own_comment_is_not(project):
    comments = {"a.py": "# noqa: RAY701", "b.py": "# raylint: ignore[RAY701]"}
    project.write({name: f"{DEFAULT.rstrip()}  {text}\n" for name, text in comments.items()})
    assert flake8(project).places == []
    assert flake8(project, "--disable-noqa").places == ["a.py:6:5: RAY701"]


@pytest.mark.parametrize(
    ("argv", "is_on"),
    [("--ignore E501", False), ("--select RAY", False), ("--extend-select RAY002", True)],
)
def test_a_rule_that_is_off_by_default(project, argv, is_on):
    project.write({"a.py": "x = 1  # noqa: RAY301\n"})
    assert flake8(project, *argv.split()).places == ["a.py:1:8: RAY002"] * is_on


def test_a_baseline_by_option_and_by_setting(project):
    project.write({"a.py": DEFAULT}).raylint("--write-baseline", "known.json")
    project.write({"b.py": DEFAULT})
    assert flake8(project, "--raylint-baseline", "known.json").places == ["b.py:6:5: RAY701"]
    assert flake8(project.set('baseline = "known.json"')).places == ["b.py:6:5: RAY701"]


def test_bad_settings_do_not_abort_flake8(project):
    result = flake8(project.write({"a.py": DEFAULT}).set("selct = []"))
    assert result.places == ["a.py:1:1: RAY001"]
    assert "selct" in result.out


def test_a_wrong_train_api_in_flake8s_settings_is_named(project):
    result = flake8(project.write({"a.py": HANG, ".flake8": "[flake8]\nraylint-train-api = 2\n"}))
    assert result.places == ["a.py:1:1: RAY001"] and "v1 or v2" in result.out


def test_workers_that_are_spawned_have_the_options(project):
    main = "multiprocessing.set_start_method('spawn'); sys.exit(cli.main())"
    program = f"import multiprocessing, sys; from flake8.main import cli; {main}"
    project.write({"a.py": HANG, "b.py": HANG})
    options = ("--select", "RAY", "--jobs", "2", "--raylint-train-api", "v1")
    result = project.run(sys.executable, "-c", program, *options)
    assert (result.out.count("fails"), result.err) == (2, "")
