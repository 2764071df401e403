"""The Python API."""

import os

import pytest
from front_cases import ACROSS_FILES, DEFAULT, FIXED_DEFAULT, HANG, SHARED_DEFAULT, notebook

import raylint


def test_every_public_name_is_there():
    assert all(getattr(raylint, name) for name in raylint.__all__)
    assert not hasattr(raylint, "Checker")


def test_check_leaves_no_cache(project):
    (finding,) = raylint.check(project.write({"train.py": HANG}).folder)
    assert (finding.code, finding.span.start) == ("RAY301", (8, 9))
    assert finding.span.path == str(project.folder / "train.py")
    assert not os.path.exists(".raylint_cache")


def test_keywords(project):
    project.write({"train.py": HANG, "a.py": DEFAULT, "b.py": DEFAULT})
    project.raylint("--write-baseline", "known.json", "a.py")

    def files(**keywords):
        return [os.path.basename(each.span.path) for each in raylint.check(["."], **keywords)]

    assert files(select="RAY3") == files(ignore=["RAY7"]) == ["train.py"]
    assert files(baseline="known.json") == files(exclude=["a.py"]) == ["b.py", "train.py"]
    assert "fails" in raylint.check("train.py", ray_version="2.44")[0].message


def test_wrong_calls(project):
    for keywords in ({"select": ["RAY999"]}, {"ray_version": "new"}, {"train_api": "v3"}):
        with pytest.raises(raylint.RaylintError):
            raylint.check(".", **keywords)
    with pytest.raises(TypeError, match="selct"):
        raylint.check(".", selct=["RAY3"])


def test_source_is_checked_in_its_project(project):
    project.write({**ACROSS_FILES, "loop.py": ""})
    assert [f.code for f in raylint.check_source(ACROSS_FILES["loop.py"], "loop.py")] == ["RAY302"]
    assert raylint.check_source(notebook(DEFAULT), "a.ipynb")[0].span.cell == 2


def test_fix(project):
    project.write({"a.py": DEFAULT, "b.py": DEFAULT, "c.py": SHARED_DEFAULT})
    os.chmod("b.py", 0o444)
    fixed, failed, findings = raylint.fix(".")
    assert (fixed, list(failed)) == ({os.path.abspath("a.py"): 1}, [os.path.abspath("b.py")])
    assert [os.path.basename(each.span.path) for each in findings] == ["b.py", "c.py"]
    assert project.read("a.py") == FIXED_DEFAULT


@pytest.mark.parametrize("start", ["", "\ufeff", "# coding: latin-1\n# 学\r\n"])
def test_fix_source(project, start):
    assert raylint.fix_source(start + DEFAULT) == (start + FIXED_DEFAULT, 1, [])


def test_fix_source_is_safe_unless_asked(project):
    assert raylint.fix_source(SHARED_DEFAULT)[:2] == (SHARED_DEFAULT, 0)
    assert raylint.fix_source(SHARED_DEFAULT, unsafe_fixes=True).fixed == 1
