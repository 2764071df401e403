"""Whatever a file holds, the result is findings or RAY001, and other files are still checked."""

import os
import subprocess
import sys

import pytest
from fixture_cases import check, checker_for

from raylint.engine import index, pool

HAZARD = """\
import ray.train
import torch.distributed as dist


def work(a):
    {}
    if dist.get_rank() == 0:
        ray.train.report({{}})
"""


def elif_chain(length):
    return "if a == 0: pass" + "".join(f"\n    elif a == {n}: pass" for n in range(1, length))


def nested_loops(depth):
    loops = "".join(f"{' ' * (4 + n) if n else ''}for a in (1, 2, 3):\n" for n in range(depth))
    return f"{loops}{' ' * (4 + depth)}a += 1"


WITHIN_LIMITS = {
    "round": "x = round(1, -10**9)",
    "padding": 'x = b"%999999999999d" % 1',
    "powers": "x = 9**9**9, 1 << 10**12, 'a' * 10**12",
    "choices": "x = max(" + ", ".join(f"{n} if a.f{n} else 0" for n in range(40)) + ")",
    "templates": 'x = t"{a}" rt"{a!r:>{a}}"',
    "except": "try: pass\n    except* OSError, KeyError: pass",
    "or": "x = " + " or ".join(["a"] * 1000),
    "plus": "x = " + " + ".join(["a"] * 1000),
    "calls": "x = a" + ".b()" * 600,
    "strings": "x = (" + '"a" ' * 1000 + ")",
    "elif": elif_chain(600),
    "brackets": "x = " + "[" * 150 + "]" * 150,
    "table": "x = [" + "1, " * 5000 + "]",
    "loops": nested_loops(18),
    "huge power": "x = 9 ** 9 ** 9, 'a' * 10 ** 12, 1 << 10 ** 10, 1 / 0, " + "9" * 5000,
    "recursion": "def again(n): return again(n + 1) + again(n - 1)\n    again(0)",
    "self-containing list": "x = []; x.append(x); y = {'x': x}; y['y'] = y; print(sum(x), dict(y))",
    "newer syntax": "type Rows[T] = list[T]",
}
REFUSED = {
    "or": ("x = " + " or ".join(["a"] * 30_000), "over 3,000 tokens"),
    "calls": ("x = a" + ".b()" * 30_000, "over 3,000 tokens"),
    "lambdas": ("x = " + "lambda a, b: " * 30_000 + "a", "over 3,000 tokens"),
    "f-string": ("x = f'{" + "(" * 30_000 + "a" + ")" * 30_000 + "}'", "over 3,000 tokens"),
    "brackets": ("x = " + "(" * 2000 + ")" * 2000, "nested more than 200"),
    "spaced chain": ("x = " + "    or    ".join(["a"] * 30_000), "over 3,000 tokens"),
    "continued chain": ("x = " + " or \\\n".join(["a"] * 30_000), "over 3,000 tokens"),
    "continued on Windows": ("x = " + "a or \\\r\nwith " * 30_000, "over 3,000 tokens"),
    "keywords in strings": ("x = " + " + ".join(['"""\ndef f"""'] * 30_000), "over 3,000 tokens"),
    "keywords in brackets": ("x = " + "(\nreturn " * 2000 + ")" * 2000, "nested more than 200"),
    "brackets in comments": ("x = " + "(  # )\n" * 2000 + ")" * 2000, "nested more than 200"),
    "elif": (elif_chain(3100), "more than 3,000 branches"),
    "length": ("# " + "x" * 5_000_000, "more than 5,000,000 characters"),
    "syntax": ("x = = 1", "syntax error"),
    "unclosed string": ('x = """', "syntax error"),
    "null byte": ("x = 1\0", "null bytes"),
    "libcst's gap": ("(x): int", "valid Python that libcst cannot parse"),
}


@pytest.fixture
def project(tmp_path):
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / "other.py").write_text(HAZARD.format("pass"))
    return tmp_path


def found(folder, **options):
    return {os.path.basename(f.span.path): f for f in check(folder, **options)}


def assert_refused(folder, name, reason, **options):
    findings = found(folder, **options)
    assert (findings[name].code, findings["other.py"].code) == ("RAY001", "RAY301")
    assert reason in findings[name].message


@pytest.mark.parametrize("name", WITHIN_LIMITS)
def test_large_or_odd_code_is_analysed(name, project):
    (project / "odd.py").write_text(HAZARD.format(WITHIN_LIMITS[name]))
    assert found(project)["odd.py"].code == "RAY301"


@pytest.mark.parametrize("name", REFUSED)
def test_code_past_a_limit_is_refused_by_name(name, project):
    code, reason = REFUSED[name]
    (project / "odd.py").write_text(HAZARD.format(code))
    assert_refused(project, "odd.py", reason)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"import ray.train\n\x00\xff\xfe\x89PNG", "binary file"),
        (b"import ray.train\nname = '\xe9'\n", "byte 0xe9 is not valid utf-8"),
        (b"# coding: klingon\nimport ray.train\n", "unknown encoding, klingon"),
    ],
)
def test_bytes_that_are_not_text(data, reason, project):
    (project / "odd.py").write_bytes(data)
    assert_refused(project, "odd.py", reason)


def test_a_broken_file_that_nothing_needs_is_passed_over(project):
    (project / "legacy.py").write_text("print 'hello'\n")
    assert list(found(project)) == ["other.py"]


def test_a_broken_helper_is_reported_when_a_value_leads_there(project):
    (project / "helper.py").write_text("def broken(:\n")
    (project / "main.py").write_text("import ray.train\nfrom helper import broken\nbroken()\n")
    assert_refused(project, "helper.py", "syntax error")


def test_links_and_pipes(project):
    (project / "loop").symlink_to(project)
    (project / "self.py").symlink_to("self.py")
    (project / "dangling.py").symlink_to("nowhere.py")
    os.mkfifo(project / "pipe.py")
    assert_refused(project, "self.py", "too many levels of symbolic links")
    assert_refused(project, "dangling.py", "no such file")
    assert_refused(project, "pipe.py", "not a regular file")


@pytest.mark.skipif(sys.platform != "linux", reason="the patch reaches only forked processes")
def test_a_worker_process_that_dies_costs_one_file(project, monkeypatch):
    for number in range(20):
        (project / f"job_{number}.py").write_text(HAZARD.format("pass"))
    check_entry = pool.check_entry

    def die_on_one(entry, *args):
        if entry.path.endswith("job_7.py"):
            os._exit(9)
        return check_entry(entry, *args)

    monkeypatch.setattr(pool, "check_entry", die_on_one)
    codes = {name: finding.code for name, finding in found(project, jobs=2).items()}
    assert codes.pop("job_7.py") == "RAY001"
    assert list(codes.values()) == ["RAY301"] * 20


def test_past_the_limit_on_files_only_the_named_are_used(project, monkeypatch):
    (project / "more.py").touch()
    monkeypatch.setattr(index, "MAX_PROJECT_FILES", 1)
    outcome = checker_for().check([str(project / "other.py")])
    assert [finding.code for finding in outcome.findings] == ["RAY301"]
    assert "only the named files and their imports" in outcome.notices[0]


def test_flake8_survives_what_libcst_would_not(project):
    (project / "chain.py").write_text(HAZARD.format("x = " + " or ".join(["a"] * 8000)))
    (project / "gap.py").write_text(HAZARD.format("(x): int"))
    argv = [sys.executable, "-m", "flake8", "--select", "RAY", "--format", "%(path)s %(code)s"]
    done = subprocess.run(argv, cwd=project, capture_output=True, text=True)
    assert done.stdout.split("\n") == [
        "./chain.py RAY001",
        "./gap.py RAY001",
        "./other.py RAY301",
        "",
    ]
    assert done.stderr == ""
