"""Seeded random input for the parsers that are raylint's own.

`RAYLINT_FUZZ_ROUNDS=100000` makes a long run of it.
"""

import json
import os
import random
import re
import time
from types import SimpleNamespace

import pytest
from flake8.processor import FileProcessor
from flake8.violation import Violation
from packaging.specifiers import SpecifierSet

from raylint.errors import UnreadableFile
from raylint.findings import Edit, Finding, Position, Span
from raylint.knowledge.versions import RAY_RELEASES, Pin
from raylint.project.files import FileStore
from raylint.project.pins.ranges import newest_ray
from raylint.project.pins.requirements import pip_requirement
from raylint.project.settings import Options
from raylint.project.workspace import Workspace
from raylint.source.document import Document
from raylint.source.magics import as_python
from raylint.source.suppressions import suppressions_in
from raylint.source.syntax import is_newer_python, is_valid_python

ROUNDS = int(os.environ.get("RAYLINT_FUZZ_ROUNDS", "400"))
HALF = "\ud83d"
CODE_PIECES = [
    *("x", " = ", "1", "f(", ")", "[", "]", "if x:", "pass", "\n", "\n", "\n", "\n    ", " ", "\t"),
    *("'", '"', '"""', "\\", "\\\n", "\\n", "#", ";", "\r\n", "\r", "\f", "\u00e9", "\U0001f600"),
    *("\u2028", HALF, "/", "%", "%%time", "%time ", "!ls", "?", "pip install x", "@"),
]
PIN_PIECES = [
    *(
        "ray",
        "ray",
        "ray==",
        "Ray[a]",
        "pydantic",
        "python",
        "ray-core",
        "==",
        ">=",
        "<",
        "!=",
        "~=",
    ),
    *(
        "=",
        "^",
        "~",
        "*",
        ".*",
        ",",
        ";",
        "|",
        "2",
        "2.9",
        "2.9.3",
        ".",
        "rc1",
        "+cpu",
        "1!",
        "9" * 30,
    ),
    *(
        "\n",
        "\n",
        "\n  - ",
        " ",
        "\\\n",
        '"',
        "'",
        "[",
        "]",
        "{",
        "}",
        "(",
        "#",
        "\0",
        "\u0663",
        "\r",
    ),
    *("-r ", "requirements.txt", "/", "@ ", "/ray-", ".whl", "os_name", " in ", "extra", "'a'"),
    *("FROM a/ray:", "-py3", "ARG V=", "${V}", "$", "pip install ", "python:3.", "dependencies:"),
    *('name = "ray"\nversion = "', "requires-python = ", "RAY_TRAIN_V2_ENABLED", "# MAGIC %"),
]
PIN_FILES = {
    **dict.fromkeys(("requirements.txt", "setup.cfg", "uv.lock", "Dockerfile", "a.yaml"), "{}"),
    **dict.fromkeys(("environment.yml", ".python-version", "train.py"), "{}"),
    "requirements.in": "ray{}",
    "setup.py": "setup(install_requires=['ray{}'])",
    "Pipfile": "[packages]\nray = '{}'",
    "pyproject.toml": "[project]\ndependencies = ['''ray{}''']",
}
NOQA_PIECES = [
    *("# noqa", "#noqa", "# NOQA", ":", ": ", ",", " ", "RAY301", "RAY3", "RAY", "E501", "ray301"),
    *("\n", "\n", "\n", "x", "x + ", "(", ")", "\\\n", '"""', "'''", "'a'", '"', "\\", "#", "\f"),
    "# flake8: noqa",
]


def randoms():
    return (random.Random(seed) for seed in range(ROUNDS))


def jumble(rng, pieces, most=12):
    return "".join(rng.choices(pieces, k=rng.randint(0, most)))


def random_notebook(rng):
    def cell():
        pieces = [jumble(rng, CODE_PIECES, 5) for _ in range(rng.randint(0, 4))]
        source = rng.choice([pieces, "".join(pieces), "".join(pieces).splitlines(keepends=True)])
        members = [("cell_type", rng.choice(["code", "code", "raw"])), ("source", source)]
        members += [("outputs", [{"source": pieces, "n": 1.0}]), ("metadata", {"cells": []})]
        return dict(rng.sample(members, len(members)))

    text = json.dumps(
        {"metadata": {"source": "]"}, "cells": [cell() for _ in range(rng.randint(1, 4))]},
        indent=rng.choice([None, 0, 1, "\t"]),
        separators=rng.choice([None, (",", ":"), (" , ", " : ")]),
        ensure_ascii=rng.random() < 0.5,
    )
    return text.replace("\n", rng.choice(["\n", "\r\n"])).encode(errors="backslashreplace")


def test_an_edit_changes_one_cell_s_source_and_nothing_else():
    for rng in randoms():
        data = random_notebook(rng)
        document = Document("a.ipynb", data)
        # A cell with half a surrogate pair is not Python, so it is never edited.
        for cell in (each for each in document.cells if each.source and HALF not in each.source):
            start, end = sorted(rng.choices(range(len(cell.source) + 1), k=2))
            span = Span("a.ipynb", cell.number, cell.position(start), cell.position(end))
            content = jumble(rng, CODE_PIECES, 4).replace(HALF, "")
            after = document.edited([Edit(span, cell.source[start:end], content)])
            old, new = json.loads(data), json.loads(after)
            old_source, new_source = (e["cells"][cell.number - 1].pop("source") for e in (old, new))
            assert "".join(new_source) == cell.source[:start] + content + cell.source[end:], data
            assert (new, type(new_source)) == (old, type(old_source)), data


def test_a_damaged_notebook_is_read_or_refused():
    for rng in randoms():
        data = bytearray(random_notebook(rng))
        start = rng.randrange(len(data))
        data[start : start + rng.randint(0, 9)] = rng.choice([b"", b"null", b"[", b'"', b"\xff"])
        try:
            document = Document("a.ipynb", bytes(data))
        except UnreadableFile as error:
            assert error.reason
        else:
            assert len(document.text) == sum(len(cell.source) + 1 for cell in document.cells)


def test_a_masked_cell_is_python_with_the_same_lines_even_beside_another():
    for rng in randoms():
        source = jumble(rng, CODE_PIECES)
        masked = as_python(source)
        assert [c if c in "\r\n" else "" for c in masked] == [
            c if c in "\r\n" else "" for c in source
        ], source
        whole = f"if x:\n    pass\n{masked}\nif x:\n    pass\n"
        assert is_valid_python(whole) or is_newer_python(whole), source


def test_any_pin_file_gives_a_target(tmp_path):
    (tmp_path / ".git").mkdir()
    for rng in randoms():
        name, layout = rng.choice(list(PIN_FILES.items()))
        text = layout.format(jumble(rng, PIN_PIECES, rng.choice([3, 6, 20])))
        (tmp_path / name).write_bytes(text.encode())
        target = Workspace(FileStore(), Options()).target(str(tmp_path / "train.py"))
        (tmp_path / name).unlink()
        for pin in target.pins:
            assert SpecifierSet(pin.specifier) and pin.span.start <= pin.span.end, text


def test_a_range_gives_the_release_that_packaging_would_choose():
    names = [".".join(map(str, release)) for release in RAY_RELEASES]
    for rng in randoms():
        clauses = []
        for _ in range(rng.randint(1, 3)):
            operator, version = rng.choice(["<", "<=", ">", ">=", "~=", "!="]), rng.choice(names)
            short = version.rpartition(".")[0]
            clauses.append(rng.choice([operator + version, operator + short, f"=={short}.*"]))
        if allowed := list(SpecifierSet(",".join(clauses)).filter(names)):
            pin = Pin(*pip_requirement("ray" + ",".join(clauses)), None)
            assert ".".join(map(str, newest_ray([pin]))) == allowed[-1], clauses


def hidden_by_flake8(text, row):
    options = dict.fromkeys(["disable_noqa", "hang_closing", "max_doc_length", "verbose"])
    options |= {"max_line_length": 79, "indent_size": 4}
    lines = [line + "\n" for line in text.split("\n")[:-1]]
    processor = FileProcessor("a.py", SimpleNamespace(**options), lines)
    violation = Violation("RAY301", "a.py", row, 1, "", processor.noqa_line_for(row))
    return processor.should_ignore_file() or violation.is_inline_ignored(disable_noqa=False)


def test_noqa_hides_the_rows_that_flake8_hides():
    for rng in randoms():
        texts = iter(lambda: jumble(rng, NOQA_PIECES) + "\n", None)  # noqa: B023
        # libcst refuses a line that is only a backslash.
        text = next(t for t in texts if is_valid_python(t) and not re.search(r"(?m)^\s*\\$", t))
        comments = suppressions_in(Document("a.py", text.encode()))
        for row in range(1, text.count("\n") + 1):
            place = Position(row, 1)
            finding = Finding("RAY301", "a-name", "", Span("a.py", None, place, place))
            assert any(c.hides(finding) for c in comments) == hidden_by_flake8(text, row), text


@pytest.mark.parametrize("piece", ["a", " ", "#\n", "'\\", "a=", "1.", "pip "])
def test_a_long_repetition_takes_no_longer_than_its_length(piece, tmp_path):
    """A pattern that backtracks would take minutes over these."""
    text, started = piece * 50_000, time.process_time()
    for name, layout in PIN_FILES.items():
        (tmp_path / name).write_text(
            "# ray==1 # MAGIC RAY_TRAIN_V2_ENABLED\n" + layout.format(text)
        )
    assert not Workspace(FileStore(), Options()).target(str(tmp_path / "train.py")).stated
    assert len(as_python(f"!ls\n{text}")) == len(text) + 4
    assert len(suppressions_in(Document("a.py", f"# noqa\n{text}".encode()))) == 1
    assert time.process_time() - started < 15
