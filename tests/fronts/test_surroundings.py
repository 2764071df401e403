"""Closed streams, Windows' limits, and what `git apply` and code scanning need."""

import json
import ntpath
import os
import random
import subprocess
import sys
from types import SimpleNamespace

import pytest
from front_cases import ACROSS_FILES, HANG

from raylint.engine import pool
from raylint.findings import Finding, Position, Related, Span
from raylint.output import diff, github, hunks, sarif, text
from raylint.project import files
from raylint.project.entries import Entry
from raylint.project.settings import Options

PLACE = Position(1, 1)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    ("redirection", "cause"),
    [("- <&-", "input is closed"), ("- 0>x", "read standard input"), (">&-", "output is closed")],
)
def test_a_stream_that_cannot_be_used_is_named(project, redirection, cause):
    result = project.run("sh", "-c", f'"$0" -m raylint {redirection}', sys.executable)
    assert (result.status, result.err.count("\n")) == (2, 1) and cause in result.err


@pytest.mark.parametrize("version", ["1", None, True, [1]])
def test_a_baseline_whose_version_is_no_number(project, version):
    last = {"format": "raylint baseline", "version": version}
    project.write({"a.py": HANG, "known.json": json.dumps([last])})
    result = project.raylint("--baseline", "known.json")
    assert result.status == 2 and f"the number 1, not {json.dumps(version)}" in result.err


def test_newer_syntax_is_not_blamed_for_a_fault_further_on(project):
    project.write({"a.py": f'x = t"{{1}}"\n{HANG}\ny = = 1\n'})
    (place,) = project.raylint().places
    assert int(place.split(":")[1]) > HANG.count("\n") and place.endswith("RAY001")


def test_sarif_links_each_cause_from_the_message(project):
    log = project.write(ACROSS_FILES).raylint("--output-format", "sarif").json
    (result,) = log["runs"][0]["results"]
    links = [f"[{each['message']['text']}]({each['id']})" for each in result["relatedLocations"]]
    assert links and result["message"]["text"].split("\n")[1:] == links


def test_a_users_brackets_make_no_link_in_sarif():
    span = Span(os.path.abspath("a.py"), None, PLACE, PLACE)
    finding = Finding("RAY301", "a", "`a[0](1)` and `b[0]`", span, (Related(span, "c]"),))
    (result,) = json.loads(sarif.render([finding], {}.get))["runs"][0]["results"]
    assert result["message"]["text"] == "`a\\[0\\](1)` and `b[0]`\n[c\\]](1)"


def test_paths_on_windows(monkeypatch):
    windows = SimpleNamespace(
        path=ntpath, sep="\\", environ={}, fsencode=os.fsencode, getcwd=lambda: "C:\\work"
    )
    for module in (files, github, sarif, text):
        monkeypatch.setattr(module, "os", windows)
    near, far = (
        [Finding("RAY301", "a", "b", Span(path, None, PLACE, PLACE))]
        for path in ("C:\\work\\jobs\\a.py", "D:\\jobs\\a.py")
    )
    assert "file=jobs/a.py," in github.render(near, {}.get)
    assert '"uri": "file:///D:/jobs/a.py"' in sarif.render(far, {}.get)
    assert files.relative_path("D:\\jobs\\a.py", "C:\\work") == "D:/jobs/a.py"


def test_a_pool_on_windows_holds_at_most_61(monkeypatch):
    def in_processes(tasks, processes, *_):
        return ((entry, processes) for task in tasks for entry in task)

    monkeypatch.setattr(pool, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(pool, "_in_processes", in_processes)
    workspace = SimpleNamespace(options=Options(jobs=128))
    entries = [Entry(f"job_{number}.py") for number in range(2000)]
    assert {size for _, size in pool.check_entries(entries, workspace, None)} == {61}


def test_any_patch_applies(project):
    for seed in range(60):
        rng = random.Random(seed)
        old = [b"%d\xe9\n" % rng.randrange(rng.choice([2, 50])) for _ in range(rng.randrange(600))]
        new = [*old, b"end" + rng.choice([b"", b"\r\n"])]
        for _ in range(rng.randrange(5)):
            start = rng.randrange(len(new))
            new[start : min(start + rng.choice([0, 1, 90]), len(new) - 1)] = [b"+\n"] * seed
        project.write({"a.py": b"".join(old)})
        patch = diff.patch(str(project.folder / "a.py"), b"".join(old), b"".join(new))
        subprocess.run(["git", "apply", "-p0"], input=patch, capture_output=True, check=True)
        assert (project.folder / "a.py").read_bytes() == b"".join(new), seed


def test_only_the_lines_near_a_change_are_searched(monkeypatch):
    searched, real = [], hunks.SequenceMatcher

    def counting(junk, old, new):
        searched.append(len(old))
        return real(junk, old, new)

    monkeypatch.setattr(hunks, "SequenceMatcher", counting)
    log = [f"step {n % 500}" for n in range(50_000)]
    lines = hunks.hunks(["a", *log, "b", *log], ["A", "A", *log, "B", *log])
    assert [line for line in lines if line[0] in "+-"] == ["-a", "+A", "+A", "-b", "+B"]
    assert sum(searched) < 1000
