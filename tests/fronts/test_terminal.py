"""What people read: the `full` format, colour, wrapping, `--explain` and the progress line."""

import io
import re

import pytest
from front_cases import ACROSS_FILES, DEFAULT, HANG, notebook

from raylint.findings import Position
from raylint.output import markdown, progress, rules
from raylint.output.excerpt import Excerpt, Mark
from raylint.output.terminal import RED, Terminal, width_of
from raylint.rules.catalog import catalog


def excerpt(source, *marks, width=None):
    made = [Mark(Position(*a), Position(*b), "^", RED, label) for a, b, label in marks]
    return list(Excerpt(source.split("\n"), made, Terminal(width=width), 1).lines())


def test_full_starts_with_the_concise_line_and_shows_cause_and_fix(project):
    concise = project.write({"train.py": HANG}).raylint().out
    head, *lines = project.raylint("--output-format", "full").out.splitlines()
    assert head + "\n" == concise
    assert [re.sub(r"(-{3,}|help:) .*", r"\1 ...", line) for line in lines] == [
        "   |",
        " 7 |     if rank == 0:",
        "   |        --------- ...",
        ' 8 |         ray.train.report({"loss": 1.0})',
        "   |         ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^",
        "   |",
        "   = help: ...",
        " 9 +     else:",
        '10 +         ray.train.report({"loss": 1.0})',
        "",
    ]


def test_full_shows_a_cause_in_another_file_and_the_remedy(project):
    head, *lines = project.write(ACROSS_FILES).raylint("--output-format", "full").out.splitlines()
    assert lines[lines.index(" ::: checks.py:5:5") + 2] == "5 |     dist.barrier()"
    assert lines[-2] == f"  = help: {head.rpartition('; ')[2]}"


@pytest.mark.parametrize("text", [b"import ray.train\ndef f(", b"import ray.train\n\xff\n"])
def test_full_shows_a_file_that_cannot_be_read(project, text):
    result = project.write({"a.py": text}).raylint("--output-format", "full")
    assert result.status == 1
    assert re.match(r"a.py:2:\d+: RAY001", result.out)


def test_marks_stay_under_wide_characters_tabs_and_accents():
    assert excerpt("\t'学e\u0301' + x", ((1, 10), (1, 11), "here")) == [
        "1 |     '学e\u0301' + x",
        "  |             ^ here",
    ]


def test_marks_that_span_rows():
    source = "x = f(\n    1,\n)\ng(\n    2)"
    assert excerpt(source, ((1, 5), (3, 2), "this")) == [
        "1 |   x = f(",
        "  |  _____^",
        "2 | |     1,",
        "3 | | )",
        "  | |_^ this",
    ]
    assert excerpt(source, ((4, 1), (5, 7), "")) == ["4 | / g(", "5 | |     2)", "  | |______^"]


def test_marks_share_a_lane_unless_they_overlap():
    source = "f(\n  g(\n  ))\nh(\n)"
    marks = ((1, 1), (3, 5), "f"), ((2, 3), (3, 4), "g"), ((4, 1), (5, 2), "h")
    assert excerpt(source, *marks) == [
        "1 | /   f(",
        "2 | | /   g(",
        "3 | | |   ))",
        "  | | |___^ g",
        "  | |______^ f",
        "4 | /   h(",
        "5 | |   )",
        "  | |___^ h",
    ]


def test_a_long_mark_leaves_out_its_middle():
    lines = excerpt("f(\n" + "    1,\n" * 7 + ")", ((1, 1), (9, 2), ""))
    assert lines == ["1 | / f(", "2 | |     1,", "... |", "8 | |     1,", "9 | | )", "  | |_^"]


@pytest.mark.parametrize("filler", ["a", "学"])
@pytest.mark.parametrize("after", [0, 3, 90])
@pytest.mark.parametrize("before", [0, 10, 25, 91])
def test_a_long_line_is_cut_around_its_mark(filler, before, after):
    mark = ((1, before + 1), (1, before + 3), "a label that is much too long to stand beside it")
    lines = excerpt(f"{filler * before}XY{filler * after}", mark, width=40)
    assert max(map(width_of, lines)) <= 40
    assert width_of(lines[0].partition("XY")[0]) == lines[1].index("^^")


def test_a_terminal_gets_full_output_in_colour(project):
    project.write({"train.py": HANG})
    coloured, plain = project.on_terminal(), project.on_terminal(NO_COLOR="1")
    assert "^^^" in plain
    assert "\x1b" not in plain
    assert plain != coloured
    assert plain == re.sub(r"\x1b\[[\d;]*m", "", coloured)


def test_colour_can_be_forced(project, monkeypatch):
    assert "\x1b[" in project.write({"a.py": DEFAULT}).raylint("--color", "always").out
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[" in project.raylint().out
    assert "\x1b" not in project.raylint("--color", "never").out
    assert "\x1b" not in project.raylint("--output-format", "github").out


@pytest.mark.parametrize("mode", ["--quiet", "--show-jobs", "--list-rules"])
def test_a_narrow_terminal(project, mode):
    shown = project.write({"train.py": HANG, "a.py": DEFAULT}).on_terminal(mode, columns=48)
    assert 40 < max(map(width_of, shown.splitlines())) <= 48


def test_a_terminal_gets_a_notebooks_diff_by_cell(project):
    shown = project.write({"a.ipynb": notebook(DEFAULT)}).on_terminal("--diff", NO_COLOR="1")
    assert "--- a.ipynb:cell 2\n" in shown
    assert "\n-    layers: list = [8, 4]\n" in shown


@pytest.mark.parametrize("rule", catalog().values(), ids=lambda rule: rule.code)
def test_a_rendered_page_loses_no_word(rule):
    shown = rules.explanation(rule, Terminal(width=60))
    assert not re.search(r"^(```|## |\|-)", shown, re.MULTILINE)
    prose = re.sub(r"```\w*|\]\([^)]*\)", "", rules.page_of(rule))
    assert set(re.findall(r"\w+", prose)) <= set(re.findall(r"\w+", shown))


def test_markdown():
    page = "## Title\n\nSome `code`\nand more words.\n\n- an item that\n  runs on\n\n"
    page += "| A | B |\n|---|---|\n| 100 | 2 |\n"
    assert markdown.render(page, Terminal(width=20)).splitlines() == [
        *("Title", "", "  Some `code` and", "  more words.", ""),
        *("  - an item that", "    runs on", "", "  A    B", "  100  2"),
    ]


def test_progress_shows_only_in_a_long_run_and_is_wiped(monkeypatch):
    now, stream = [0.0], io.StringIO()
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    line = progress.ProgressLine(stream)
    line.update(1, 3)
    assert stream.getvalue() == ""
    now[0] = 1.0
    line.update(2, 3)
    line.update(3, 3)
    assert stream.getvalue() == f"Analysed 2 of 3 files\r{' ' * 21}\r"
