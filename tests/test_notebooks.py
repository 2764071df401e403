"""Findings by cell, IPython's syntax, and fixes that leave the rest of the JSON alone."""

import json
import textwrap

import pytest
from fixture_cases import check, checker_for
from sample_projects import (
    HANGS,
    IMPORTS,
    LAUNCH,
    SHARES_A_LIST,
    TRAIN_FUNC,
    code_cell,
    notebook,
    reported,
    run,
    write,
)

from raylint.engine.repair import repair

PROSE = {"cell_type": "markdown", "metadata": {}, "source": [TRAIN_FUNC]}
SOUND = "def train_func():\n    ray.train.report({})"


def found_in(folder, *cells, **metadata):
    write(folder, {"a.ipynb": notebook(*cells, **metadata)})
    return [line.removeprefix("a.ipynb:") for line in reported(folder)]


def after_fixing(folder, data):
    path = str(write(folder, {"a.ipynb": data}) / "a.ipynb")
    change = repair(checker_for(unsafe_fixes=True), [path]).changes.get(path)
    return change and change.after


def fixed_cells(folder, *cells):
    after = after_fixing(folder, notebook(*cells))
    return after and ["".join(cell["source"]) for cell in json.loads(after)["cells"]]


def test_cells_of_every_kind_are_counted(tmp_path):
    raw = {"cell_type": "raw", "source": ""}
    write(tmp_path, {"a.ipynb": notebook(PROSE, IMPORTS, raw, "", TRAIN_FUNC, LAUNCH)})
    assert run(tmp_path, "raylint").stdout.startswith(b"a.ipynb:cell 5:3:9: RAY301 ")


@pytest.mark.parametrize(
    "before",
    [
        "%matplotlib inline",
        "%%time",
        "%%capture --no-stderr out",
        "%%timeit -n 1",
        "%%prun -s cumulative",
        'print(f"{sizes["a"]}")',
        "%ls\ntype Pair[T] = tuple[T, T]",
        'note = t"{a}" t"{b}"',
        "try: pass\nexcept OSError, KeyError: pass",
        "!echo it's (open",
        '!echo """',
        "!pip install \\\n  torch \\\n  numpy",
        "files = !ls",
        "a, b = %sx ls",
        "found['files'] = !ls",
        "size: int = %env SIZE",
        "ray.train?",
        "??ray.train",
        "ray.train.*Config?",
        "pip install torch",
        "cd ..",
        "if True:\n    !nvidia-smi",
        "for i in range(2):\n    %time print(i)",
        "%time for i in range(2): print(i)",
        "%time !ls",
        "%ls\nleft = (7\n  % 2\n  != 0)",
        '%ls\ntext = """\n!not a command\n"""',
        "await asyncio.sleep(0)",
        "from __future__ import annotations",
        "#@title Train { display-mode: 'form' }",
    ],
)
def test_ipython_syntax_does_not_hide_the_rest_of_a_cell(before, tmp_path):
    row = before.count("\n") + 4
    assert found_in(tmp_path, IMPORTS, f"{before}\n{TRAIN_FUNC}", LAUNCH) == [f"2:{row} RAY301"]


@pytest.mark.parametrize(
    "before",
    [
        "%%writefile train.py",
        "%%bash",
        "\n%%script python",
        "#@title Save\n%%writefile train.py",
        "%sql",
        "%md",
        "an unfinished (",
    ],
)
def test_other_cells_are_skipped(before, tmp_path):
    assert found_in(tmp_path, IMPORTS, SOUND, f"{before}\n{TRAIN_FUNC}", LAUNCH) == []


@pytest.mark.parametrize("magic", ["%time ", "result = %time ", "%%time\n", "%python\n"])
def test_a_timed_launch_is_seen(magic, tmp_path):
    idle = LAUNCH.replace("=2", "=2, use_gpu=True, resources_per_worker={'GPU': 2}")
    function = "def train_func():\n    ray.train.torch.prepare_model(load())"
    (found,) = found_in(tmp_path, IMPORTS, function, magic + idle)
    assert found.endswith("RAY201")


@pytest.mark.parametrize("indent", [" ", "\t", "    "])
def test_a_uniformly_indented_cell_is_code_with_its_own_columns(indent, tmp_path):
    cell = textwrap.indent(f"\n%ls\nx = 1 + \\\n  2\n{TRAIN_FUNC}", indent)
    (finding,) = check(write(tmp_path, {"a.ipynb": notebook(IMPORTS, cell, LAUNCH)}))
    line = cell.split("\n")[6]
    assert finding.span[1:] == (2, (7, line.index("ray") + 1), (7, len(line) + 1))


def test_an_indented_cell_takes_only_fixes_within_a_line(tmp_path):
    assert fixed_cells(tmp_path, IMPORTS, textwrap.indent(TRAIN_FUNC, "  "), LAUNCH) is None
    imports, _, plan = SHARES_A_LIST.partition("\n\n\n")
    cells = fixed_cells(tmp_path, f"{imports}, field", textwrap.indent(plan, "  "))
    fixed = plan.rstrip().replace("[64]", "field(default_factory=lambda: [64])")
    assert cells[1] == textwrap.indent(fixed, "  ")


def test_a_databricks_script_may_hold_bare_magics(tmp_path):
    cells = ["# Databricks notebook source\n%pip install x\n!ls\n", "%sql\nSELECT 1 x\n", HANGS]
    write(tmp_path, {"a.py": "\n# COMMAND ----------\n\n".join(cells), "b.py": f"!ls\n{HANGS}"})
    assert reported(tmp_path) == ["a.py:18 RAY301", "b.py:1 RAY001"]


def test_a_name_means_what_it_does_at_the_launch(tmp_path):
    assert found_in(tmp_path, IMPORTS, TRAIN_FUNC, SOUND, LAUNCH, LAUNCH) == []
    assert found_in(tmp_path, IMPORTS, SOUND, LAUNCH, TRAIN_FUNC, LAUNCH) == ["4:3 RAY301"]
    assert found_in(tmp_path, IMPORTS, TRAIN_FUNC, LAUNCH, SOUND) == ["2:3 RAY301"]


@pytest.mark.parametrize(
    "ending", ["x = 1 \\", "if x:", "x = '''", "@decorator", "  x = 1", "1 #\\"]
)
def test_a_cell_does_not_run_into_the_next(ending, tmp_path):
    assert found_in(tmp_path, IMPORTS, ending, TRAIN_FUNC, LAUNCH) == ["3:3 RAY301"]


@pytest.mark.parametrize("cell", ["raise SystemExit", "assert False", "exit()", "raise Stop()"])
def test_the_cells_after_one_that_fails_are_still_run(cell, tmp_path):
    idle = LAUNCH.replace("=2", "=2, use_gpu=True, resources_per_worker={'GPU': 2}")
    function = "def train_func():\n    ray.train.torch.prepare_model(load())"
    assert found_in(tmp_path, IMPORTS, cell, function, idle) == ["4:1 RAY201"]


@pytest.mark.parametrize(
    ("metadata", "is_python"),
    [
        ({"kernelspec": {"name": "python3", "display_name": "Python 3"}, "colab": {}}, True),
        ({"kernelspec": {"name": "synapse_pyspark", "language": "Python"}}, True),
        ({"kernelspec": {"name": "ir", "language": "R"}}, False),
        ({"language_info": {"name": "julia"}}, False),
        ({"application/vnd.databricks.v1+notebook": {"language": "python"}}, True),
        ({"application/vnd.databricks.v1+notebook": {"language": "scala"}}, False),
        ({"kernelspec": None}, True),
    ],
)
def test_only_python_kernels_are_checked(metadata, is_python, tmp_path):
    assert bool(found_in(tmp_path, IMPORTS, TRAIN_FUNC, LAUNCH, **metadata)) == is_python


def test_a_cell_that_an_editor_marks_as_another_language_is_skipped(tmp_path):
    other = code_cell(TRAIN_FUNC, metadata={"vscode": {"languageId": "shellscript"}})
    assert found_in(tmp_path, IMPORTS, SOUND, other, LAUNCH) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (notebook(IMPORTS, TRAIN_FUNC)[:-20], "not valid JSON"),
        ("<<<<<<< HEAD\n" + notebook(IMPORTS), "not valid JSON"),
        (json.dumps({"worksheets": [{"cells": [{"input": IMPORTS}]}]}), "format 4"),
        (notebook(IMPORTS, {"cell_type": "code", "source": [1]}), "cell 2"),
        ("[" * 10_000_000 + json.dumps(IMPORTS), "nested too deeply"),
    ],
    ids=["cut off", "conflict", "format 3", "source", "deep"],
)
def test_a_broken_notebook_says_why(text, cause, tmp_path):
    write(tmp_path, {"a.ipynb": text, "empty.ipynb": "", "plan.py": SHARES_A_LIST})
    broken, other = check(tmp_path)
    assert (broken.code, other.code) == ("RAY001", "RAY701")
    assert cause in broken.message


def saved_as(layout, source):
    """A notebook whose second cell has this source, beside things that a rewrite would change."""
    output = {"output_type": "stream", "text": ['"source": [] \u00e9 </b>\n'], "seconds": 1.50}
    cells = [code_cell("import os  # \U0001f600"), code_cell(source, outputs=[output]), PROSE]
    if layout == "one string":
        cells[1]["source"] = source.rstrip("\n")
    if layout == "one piece":
        cells[1]["source"] = [source.rstrip("\n")]
    if layout == "CRLF in cells":
        cells[1]["source"] = [line.replace("\n", "\r\n") for line in cells[1]["source"]]
    document = {"nbformat": 4, "metadata": {"cells": []}, "cells": cells}
    if layout == "Databricks":
        return json.dumps(document, separators=(",", ":")).encode()
    text = json.dumps(document, indent="\t" if layout == "tabs" else 2, ensure_ascii=False)
    if layout == "escaped":
        text = text.replace("<", "\\u003c").replace("/", "\\/")
    if layout == "Windows":
        return text.replace("\n", "\r\n").encode("utf-8-sig")
    return text.encode("utf-16" if layout == "UTF-16" else "utf-8")


@pytest.mark.parametrize(
    "layout",
    [
        *("Colab", "Databricks", "tabs", "escaped", "Windows", "UTF-16"),
        *("one string", "one piece", "CRLF in cells"),
    ],
)
def test_a_fix_changes_only_the_source_of_its_cell(layout, tmp_path):
    head = f"# caf\u00e9 </a>\n{IMPORTS}"
    script = write(tmp_path / "script", {"a.py": head + TRAIN_FUNC + LAUNCH}) / "a.py"
    (change,) = repair(checker_for(), [str(script)]).changes.values()
    assert change.after.count(b"\n") != change.before.count(b"\n")
    after = after_fixing(tmp_path / "book", saved_as(layout, change.before.decode()))
    assert after == saved_as(layout, change.after.decode())


def test_an_import_is_added_in_the_cell_that_has_its_like(tmp_path):
    imports, plan = SHARES_A_LIST.split("\n\n\n")
    assert fixed_cells(tmp_path, f"%load_ext autoreload\n{imports}", f"%%time\n{plan}") == [
        f"%load_ext autoreload\n{imports}, field",
        "%%time\n" + plan.rstrip().replace("[64]", "field(default_factory=lambda: [64])"),
    ]


def test_a_new_import_goes_below_a_cell_magic(tmp_path):
    move = "import torch\nfrom ray.train.torch import *\nmean = torch.ones(3).cuda()"
    cells = [
        "%%bash\nls",
        f"%%time\n{move}",
        "def f():\n    !ls\n    print(mean)",
        "TorchTrainer(f).fit()",
    ]
    after = fixed_cells(tmp_path, *cells)
    assert after[0] == cells[0]
    assert after[1].startswith("%%time\n") and ".cuda()" not in after[1]
    assert "    !ls\n" in after[2] and "get_device()" in after[2]


def test_a_magic_inside_fixed_code_survives(tmp_path):
    function = TRAIN_FUNC + "        !echo saved\n        %time print(1)\n"
    after = fixed_cells(tmp_path, IMPORTS, function, LAUNCH)
    assert after[1] == function + '    else:\n        ray.train.report({"loss": 0.5})'


@pytest.mark.parametrize(
    ("cell", "is_kept"),
    [
        ("%timeit session.get_world_rank()", True),
        ("%%prun\nprint(session)", True),
        ("!echo session over", False),
    ],
)
def test_a_fix_keeps_an_import_that_a_magic_uses(cell, is_kept, tmp_path):
    (tmp_path / "requirements.txt").write_text("ray==2.61.0")
    function = "def train_func():\n    session.report({})"
    after = fixed_cells(tmp_path, f"{IMPORTS}from ray.air import session", function, cell, LAUNCH)
    assert "session" not in after[1]
    assert ("import session" in after[0]) == is_kept


@pytest.mark.parametrize("is_script", [False, True])
def test_a_job_that_a_run_magic_hides_gets_a_note(is_script, tmp_path):
    script = f"# Databricks notebook source\n# MAGIC %run ./setup\n{LAUNCH}\n"
    write(tmp_path, {"a.py": script} if is_script else {"a.ipynb": notebook("%run setup", LAUNCH)})
    assert b"the names that %run brings in are not known" in run(tmp_path, "raylint").stderr
