"""`--fix` and `--diff`: what is written, and what is refused."""

import os
import shutil

import pytest
from front_cases import ACROSS_FILES, DEFAULT, FIXED_DEFAULT, HANG, SHARED_DEFAULT, notebook

from raylint.engine import repair
from raylint.engine.checker import Checker
from raylint.findings import Edit, Position, Span


def test_fix_reports_what_remains(project):
    result = project.write({"a.py": DEFAULT, **ACROSS_FILES}).raylint("--fix")
    assert (result.status, result.places) == (1, ["loop.py:8:9: RAY302"])
    assert result.err.startswith("Fixed 1 finding in 1 file.\n")
    assert project.read("a.py") == FIXED_DEFAULT


def test_a_second_fix_changes_nothing(project):
    assert project.write({"train.py": HANG}).raylint("--fix").status == 0
    once = os.stat("train.py")
    assert project.raylint("--fix") == (0, "", "No findings in 1 file; 1 job checked.\n")
    assert os.stat("train.py").st_mtime_ns == once.st_mtime_ns


@pytest.mark.parametrize(
    ("setting", "argv", "is_fixed"),
    [
        ("", "", False),
        ("", "--unsafe-fixes", True),
        ("unsafe-fixes = true", "", True),
        ("unsafe-fixes = true", "--no-unsafe-fixes", False),
    ],
)
def test_unsafe_fixes_are_asked_for(project, setting, argv, is_fixed):
    result = project.write({"a.py": SHARED_DEFAULT}).set(setting).raylint("--fix", *argv.split())
    assert (project.read("a.py") != SHARED_DEFAULT) == is_fixed
    assert ("--fix --unsafe-fixes repairs 1." in result.err) != is_fixed


def test_only_named_files_are_written(project):
    loop = HANG.rpartition("TorchTrainer(")[0]
    result = project.write({**ACROSS_FILES, "loop.py": loop}).raylint("--fix", "launch.py")
    assert (result.places, project.read("loop.py")) == (["loop.py:8:9: RAY301"], loop)


def test_fix_keeps_the_mode_and_symbolic_links(project):
    project.write({"real/a.py": DEFAULT})
    os.chmod("real/a.py", 0o751)
    os.symlink("real/a.py", "link.py")
    assert project.raylint("--fix").status == 0
    assert (os.readlink("link.py"), os.stat("real/a.py").st_mode & 0o777) == ("real/a.py", 0o751)
    assert (project.read("link.py"), os.listdir("real")) == (FIXED_DEFAULT, ["a.py"])


def test_a_read_only_file_is_left_alone(project):
    project.write({"a.py": DEFAULT, "b.py": DEFAULT})
    os.chmod("a.py", 0o444)
    result = project.raylint("--fix")
    assert (result.status, result.places) == (2, ["a.py:6:5: RAY701"])
    assert (project.read("a.py"), project.read("b.py")) == (DEFAULT, FIXED_DEFAULT)


def test_a_file_that_changed_meanwhile_is_left_alone(project, monkeypatch):
    replace_file, saved = repair.replace_files, "# saved just now\n" + DEFAULT

    def save_first(*arguments):
        project.write({"a.py": saved})
        replace_file(*arguments)

    monkeypatch.setattr(repair, "replace_files", save_first)
    result = project.write({"a.py": DEFAULT}).raylint("--fix")
    assert (result.status, result.places, project.read("a.py")) == (2, ["a.py:7:5: RAY701"], saved)
    assert "changed while raylint was running" in result.err


def spoil_the_fix(monkeypatch, code, row, old, new, keeps_its_edits=True):
    """Makes that rule's fix also replace `old`, at the start of a row, with `new`."""
    check = Checker.check

    def spoiled(finding):
        span = Span(finding.span.path, None, Position(row, 1), Position(row, 1 + len(old)))
        edits = (*finding.fix.edits * keeps_its_edits, Edit(span, old, new))
        return finding._replace(fix=finding.fix._replace(edits=edits))

    def check_and_spoil(*arguments):
        outcome = check(*arguments)
        findings = [spoiled(each) if each.code == code else each for each in outcome.findings]
        return outcome._replace(findings=findings)

    monkeypatch.setattr(Checker, "check", check_and_spoil)


@pytest.mark.parametrize(
    "spoiling",
    [
        pytest.param((7, "", "    if rank:\n        torch.distributed.barrier()\n"), id="hang"),
        pytest.param((7, "", "    (\n"), id="syntax-error"),
        pytest.param((4, "# keep me", ""), id="lost-comment"),
        pytest.param((4, "# not there", ""), id="stale-text"),
        pytest.param((7, "", "    pass\n", False), id="futile"),
    ],
)
def test_a_harmful_fix_is_withdrawn_and_the_others_are_made(project, monkeypatch, spoiling):
    train = HANG.replace("\n\n\ndef", "\nimport torch\n# keep me\ndef")
    spoil_the_fix(monkeypatch, "RAY301", *spoiling)
    result = project.write({"train.py": train + DEFAULT}).raylint("--fix")
    assert (result.places, project.read("train.py")) == (
        ["train.py:8:9: RAY301"],
        train + FIXED_DEFAULT,
    )
    assert "repairs" not in result.err


def test_diff_writes_nothing(project):
    result = project.write({"a.py": DEFAULT, "b.py": SHARED_DEFAULT}).raylint("--diff", "--fix")
    assert (result.status, project.read("a.py")) == (1, DEFAULT)
    assert result.out.startswith("--- a.py\n+++ a.py\n@@ ")
    assert result.err == "Would fix 1 finding in 1 file; --unsafe-fixes would fix 1 more.\n"


def test_diff_with_no_patch_exits_with_0(project):
    assert project.write(ACROSS_FILES).raylint("--diff") == (0, "", "Nothing to fix.\n")


@pytest.mark.parametrize(
    "tool", ["git apply -p0 ../fix.patch", "patch --binary -p0 -i ../fix.patch"]
)
def test_the_patch_does_what_fix_does(project, tool):
    if shutil.which(tool.split()[0]) is None:
        pytest.skip(f"needs {tool.split()[0]}")
    files = {
        "deep/train.py": HANG,
        "with space.py": DEFAULT.rstrip(),
        "größe.py": DEFAULT.replace("\n", "\r\n"),
        "tour.ipynb": notebook("%time x = 1", DEFAULT),
    }
    project.write(files).write({"../fix.patch": project.raylint("--diff").out})
    assert project.run(*tool.split()).status == 0
    patched = {name: project.read(name) for name in files}
    assert project.write(files).raylint("--fix").err.startswith("Fixed 4 findings")
    assert patched == {name: project.read(name) for name in files}
