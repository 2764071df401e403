"""The command's options, exit status and streams."""

import os
import signal
import subprocess
import sys

import pytest
from front_cases import ACROSS_FILES, CLEAN, DEFAULT, FIXED_DEFAULT, HANG

from raylint import __version__, cli
from raylint.engine import entry
from raylint.rules.catalog import catalog
from raylint.rules.proof_record import proof_summary

BOTH = {"train.py": HANG, "settings.py": DEFAULT}
THE_HANG, THE_DEFAULT = "train.py:8:9: RAY301", "settings.py:6:5: RAY701"


def test_findings_go_to_stdout_sorted_and_the_summary_to_stderr(project):
    result = project.write(BOTH).raylint()
    assert (result.status, result.places) == (1, [THE_DEFAULT, THE_HANG])
    assert result.err == "2 findings in 2 files; 1 job checked.\n--fix repairs 2.\n"


def test_a_clean_project(project):
    assert project.write({"train.py": CLEAN}).raylint() == (
        0,
        "",
        "No findings in 1 file; 1 job checked.\n",
    )


def test_nothing_to_check(project):
    assert project.raylint() == (0, "", "No Python files or notebooks to check.\n")


def test_exit_zero_and_quiet(project):
    result = project.write(BOTH).raylint("--exit-zero", "--quiet")
    assert (result.status, len(result.places), result.err) == (0, 2, "")


def test_version(project):
    assert project.raylint("--version") == (0, f"raylint {__version__}\n", "")


@pytest.mark.parametrize(
    ("argv", "complaint"),
    [
        ("missing.py", "missing.py: no such file"),
        ("check .", "leave out `check`"),
        ("--selct RAY301", "did you mean `--select`?"),
        ("--select report-on-some-rank", "did you mean `report-on-some-ranks`?"),
        ("--ignore RAY99", "unknown rule `RAY99`"),
        ("--explain RAY999", "unknown rule"),
        ("--ray-version latest", 'such as "2.44"'),
        ("--train-api v3", "invalid choice"),
        ("--jobs 0", "a number from 1"),
        ("--output-format xml", "invalid choice"),
        ("--config missing.toml", "missing.toml"),
        ("--config a.toml --isolated", "not allowed with"),
        ("--fix --write-baseline b.json", "cannot be combined"),
        ("--show-jobs --output-format sarif", "no sarif format"),
        ("- train.py", "cannot be combined"),
        ("--exit-zero missing.py", "no such file"),
    ],
)
def test_a_wrong_call_exits_with_2(project, argv, complaint):
    result = project.write(BOTH).raylint(*argv.split())
    assert (result.status, result.out) == (2, "")
    assert complaint in result.err


def test_bad_settings_name_the_file_and_key(project):
    result = project.write(BOTH).set('selct = ["RAY3"]').raylint()
    assert result.status == 2
    assert "pyproject.toml: unknown setting `selct`" in result.err


def test_a_bug_in_one_file_exits_with_2_and_the_rest_is_checked(project, monkeypatch):
    runs = entry._runs
    monkeypatch.setattr(
        entry,
        "_runs",
        lambda entry, *rest: 1 / 0 if "train.py" in entry.path else runs(entry, *rest),
    )
    result = project.write(BOTH).raylint("--exit-zero")
    assert (result.status, result.places) == (2, [THE_DEFAULT])
    assert "train.py: not checked, because of a bug in raylint: ZeroDivisionError" in result.err
    assert "No findings, but 1 file could not be checked." in project.raylint("train.py").err


def test_a_bug_anywhere_else_exits_with_2(monkeypatch, capsys):
    monkeypatch.setattr(cli, "main", lambda argv: 1 / 0)
    monkeypatch.setattr(cli.gc, "disable", lambda: None)
    with pytest.raises(SystemExit) as stop:
        cli.run()
    assert stop.value.code == 2
    assert "ZeroDivisionError" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("settings", "argv", "expected"),
    [
        ("", "--select RAY3", [THE_HANG]),
        ("", "--select mutable-dataclass-default", [THE_DEFAULT]),
        ("", "--select RAY301,RAY701", [THE_DEFAULT, THE_HANG]),
        ("", "--select RAY301 --select RAY701", [THE_DEFAULT, THE_HANG]),
        ("", "--ignore RAY7", [THE_HANG]),
        ("", "--select RAY301 --ignore RAY3", [THE_HANG]),
        ("", "--select RAY3 --ignore RAY301", []),
        ('select = ["RAY3"]', "--extend-select RAY7", [THE_DEFAULT, THE_HANG]),
        ('select = ["RAY3"]', "--select RAY7", [THE_DEFAULT]),
        ('ignore = ["RAY301"]', "--select RAY301", [THE_HANG]),
        ('ignore = ["RAY301"]', "--isolated", [THE_DEFAULT, THE_HANG]),
        ("", "--exclude train.py", [THE_DEFAULT]),
        ('exclude = ["settings.py"]', "--exclude train.py", [THE_DEFAULT]),
        ('exclude = ["settings.py"]', "--extend-exclude train.py", []),
        ('exclude = ["train.py"]', "train.py", [THE_HANG]),
        ('exclude = ["train.py"]', "train.py --force-exclude", []),
        ("", "train.py --quiet settings.py", [THE_DEFAULT, THE_HANG]),
    ],
)
def test_choosing_rules_and_files(project, settings, argv, expected):
    assert project.write(BOTH).set(settings).raylint(*argv.split()).places == expected


def test_a_path_after_two_dashes(project):
    result = project.write({"--fix.py": DEFAULT, **BOTH}).raylint("--", "--fix.py")
    assert result.places == ["--fix.py:6:5: RAY701"]


@pytest.mark.parametrize(
    ("selector", "is_on"),
    [
        ("RAY", False),
        ("RAY0", False),
        ("ALL", True),
        ("RAY002", True),
        ("unused-suppression", True),
    ],
)
def test_a_rule_that_is_off_by_default(project, selector, is_on):
    result = project.write({"a.py": "x = 1  # noqa: RAY301\n"}).raylint("--select", selector)
    assert result.places == ["a.py:1:8: RAY002"] * is_on


def test_config_replaces_the_projects_settings(project):
    project.write({**BOTH, "ci.toml": 'select = ["RAY3"]\n'}).set('select = ["RAY7"]')
    assert project.raylint("--config", "ci.toml").places == [THE_HANG]


@pytest.mark.parametrize(
    ("argv", "outcome"),
    [("", "hangs"), ("--ray-version 2.44", "fails"), ("--train-api v1", "fails")],
)
def test_the_target_ray(project, argv, outcome):
    assert outcome in project.write({"train.py": HANG}).raylint(*argv.split()).out


def test_an_assumed_ray_is_noted(project):
    result = project.write({"train.py": CLEAN, "requirements.txt": "ray\n"}).raylint()
    assert "ray-version" in result.err


def test_a_launcher_reports_what_it_causes_in_other_files(project):
    assert project.write(ACROSS_FILES).raylint("launch.py").places == ["loop.py:8:9: RAY302"]


def test_cache_options(project):
    project.write(BOTH).raylint("--no-cache")
    project.raylint("--cache-dir", "elsewhere")
    assert not os.path.exists(".raylint_cache")
    assert any(name.endswith(".json") for name in os.listdir("elsewhere"))
    assert project.raylint() == project.raylint()
    assert os.path.isdir(".raylint_cache")


def test_several_processes_give_the_same_findings(project):
    project.write({f"train{number}.py": HANG for number in range(16)})
    alone, together = (project.module("raylint", "--no-cache", "--jobs", n) for n in "12")
    assert alone == together
    assert len(alone.places) == 16


@pytest.mark.parametrize("output", ["concise", "full", "json"])
def test_a_warm_run_imports_nothing_heavy(project, output):
    project.write(BOTH).raylint()
    argv = ("-X", "importtime", "-m", "raylint", "--output-format", output)
    result = project.run(sys.executable, *argv)
    imported = {line.rpartition("|")[2].strip() for line in result.err.splitlines()}
    assert result.status == 1
    assert "raylint.cli" in imported
    assert not imported & {"libcst", "raylint.analysis", "multiprocessing", "ray", "torch"}


def test_stdin(project):
    assert project.module("raylint", "-", stdin=DEFAULT).places == ["-:6:5: RAY701"]


def test_stdin_stands_for_a_file_of_the_project(project):
    project.write({**ACROSS_FILES, "loop.py": "def train_func():\n    pass\n"})
    result = project.module("raylint", "--stdin-filename", "loop.py", stdin=ACROSS_FILES["loop.py"])
    assert result.places == ["loop.py:8:9: RAY302"]


def test_fixing_stdin_prints_the_source_and_writes_nothing(project):
    project.write({"a.py": DEFAULT})
    result = project.module("raylint", "--fix", "--stdin-filename", "a.py", "-", stdin=DEFAULT)
    assert (result.status, result.out, project.read("a.py")) == (0, FIXED_DEFAULT, DEFAULT)


@pytest.mark.parametrize(
    ("name", "text", "status"), [("a.py", "import ray.train\ndef (", 1), ("skip.py", DEFAULT, 0)]
)
def test_fixing_stdin_gives_back_what_it_does_not_fix(project, name, text, status):
    project.set('exclude = ["skip.py"]')
    argv = ("--fix", "--force-exclude", "--stdin-filename", name)
    assert project.module("raylint", *argv, stdin=text)[:2] == (status, text)


def test_list_rules(project):
    lines = project.raylint("--list-rules").out.splitlines()
    assert [line.split()[:2] for line in lines] == [[r.code, r.name] for r in catalog().values()]
    described = project.raylint("--list-rules", "--output-format", "json").json
    assert {rule["code"]: rule["has_fix"] for rule in described}.items() >= {
        ("RAY301", True),
        ("RAY302", False),
    }


def test_explain_takes_a_code_or_a_name(project):
    result = project.raylint("--explain", "ray301")
    assert result == project.raylint("--explain", "report-on-some-ranks")
    assert result.out.startswith("# RAY301 report-on-some-ranks\n")
    assert "## Bad" in result.out
    assert result.out.endswith(f"## Proof\n\n{proof_summary('RAY301').strip()}\n")


def test_a_closed_pipe_is_no_error(project):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "raylint", "--list-rules"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, timeout=60)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_prints_no_traceback(project):
    command = [sys.executable, "-m", "raylint", "-"]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        # This is more than a pipe holds, so it returns only once raylint is reading.
        process.stdin.write(b"#\n" * 1_000_000)
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    assert (process.returncode, errors) == (130, b"")
