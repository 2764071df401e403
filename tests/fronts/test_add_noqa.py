"""`--add-noqa` silences findings, and changes nothing else."""

import codecs
import os

import pytest
from front_cases import ACROSS_FILES, DEFAULT, HANG, notebook

CALL = 'ray.train.report({"loss": 1.0})'
NOQA = "  # noqa: RAY301"
SILENCED = HANG.replace(CALL, CALL + NOQA)


@pytest.mark.parametrize(
    "written",
    [
        f"{CALL}<{NOQA}>",
        f"{CALL}<{NOQA}> \t",
        f"{CALL}  # why<{NOQA}>",
        f"{CALL}  # type: ignore[misc]<{NOQA}>",
        f"{CALL}  # ends in \\<{NOQA}>",
        f"{CALL}  # noqa: E501<, RAY301>",
        f"{CALL}  # NOQA:E501,W291<, RAY301>, since it must  # why",
        f"{CALL}  # raylint: ignore[RAY4]<{NOQA}>",
        f"ray.train.report(<{NOQA}>\n{{}}\n)",
        f'ray.train.report({{"a": """one\n# two\n"""}})<{NOQA}>',
        f'ray.train.report({{"a": "one\\\ntwo"}})<{NOQA}>',
        f'x = f"""\n{{ray.train.report({{}})}}\n"""<{NOQA}>',
        f"ray.train.report \\\n({{}})<{NOQA}>",
        'ray.train.report({"# noqa: E501": 1})<  # raylint: ignore[RAY301]>',
        f"{CALL}<{NOQA}>\n    type Newer = int",
    ],
)
def test_where_the_comment_goes(project, written):
    before = written[: written.index("<")] + written[written.index(">") + 1 :]
    project.write({"a.py": HANG.replace(CALL, before)})
    assert project.raylint("--add-noqa") == (0, "", "Added 1 noqa directive.\n")
    assert project.read("a.py") == HANG.replace(CALL, written.replace("<", "").replace(">", ""))
    assert project.raylint().status == 0
    assert project.raylint("--add-noqa").err == "Added 0 noqa directives.\n"


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: codecs.BOM_UTF8 + text.replace("loss", "\U0001f600").encode(),
        lambda text: ("# coding: latin-1\n" + text.replace("loss", "é")).encode("latin-1"),
        lambda text: text.encode("utf-16"),
    ],
)
def test_every_other_byte_stays(project, saved):
    project.write({"a.py": saved(HANG)}).raylint("--add-noqa")
    assert (project.folder / "a.py").read_bytes() == saved(SILENCED)


def test_a_last_line_with_no_end(project):
    project.write({"a.py": DEFAULT.rstrip()}).raylint("--add-noqa")
    assert project.read("a.py") == DEFAULT.rstrip() + "  # noqa: RAY701"


def test_a_notebook_s_magics_take_no_comment(project):
    skipped = "%%writefile job.py\nimport ray.train\n"
    project.write({"a.ipynb": notebook("%pip install ray", HANG, skipped)})
    result = project.raylint("--add-noqa", "--extend-select", "RAY003")
    assert project.read("a.ipynb") == notebook("%pip install ray", SILENCED, skipped)
    assert "RAY003 was not silenced" in result.err


def test_only_named_readable_files_are_written(project):
    broken = "import ray.train\n("
    project.write({**ACROSS_FILES, "broken.py": broken})
    result = project.raylint("--add-noqa", "launch.py", "broken.py")
    assert (project.read("loop.py"), project.read("broken.py")) == (ACROSS_FILES["loop.py"], broken)
    assert "loop.py:8:9: RAY302 was not silenced" in result.err
    assert "RAY001 was not silenced" in result.err


def test_what_a_baseline_holds_gets_no_comment(project):
    project.write({"a.py": HANG}).raylint("--write-baseline", "known.json")
    project.write({"b.py": HANG}).raylint("--add-noqa", "--baseline", "known.json")
    assert (project.read("a.py"), project.read("b.py")) == (HANG, SILENCED)


def test_a_read_only_file_is_an_error(project):
    project.write({"a.py": HANG})
    os.chmod("a.py", 0o444)
    assert (project.raylint("--add-noqa").status, project.read("a.py")) == (2, HANG)


@pytest.mark.parametrize("argv", ["--fix", "--diff", "-", "-o out.txt"])
def test_what_it_cannot_be_combined_with(project, argv):
    assert project.write({"a.py": HANG}).raylint("--add-noqa", *argv.split()).status == 2
    assert project.read("a.py") == HANG
