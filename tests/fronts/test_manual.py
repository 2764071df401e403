"""The manual is current, its links lead somewhere, and its commands are accepted."""

import re
import runpy
import shlex

import pytest
from front_cases import REPOSITORY

import raylint
from raylint.arguments import build_parser, parse_arguments

DOCS = REPOSITORY / "docs"
PAGES = [REPOSITORY / "README.md", *sorted(DOCS.rglob("*.md"))]
TEXT = {page: page.read_text(encoding="utf-8") for page in PAGES}


def test_generated_pages_are_current():
    files = runpy.run_path(str(REPOSITORY / "scripts" / "generate_docs.py"))["generated"]()
    stale = [
        path.name
        for path in {*files, *(DOCS / "rules").glob("*.md")}
        if not path.exists() or path.read_text(encoding="utf-8") != files.get(path)
    ]
    assert not stale, "run `make docs`"


def test_links_lead_to_files():
    broken = [
        (page.name, target)
        for page, text in TEXT.items()
        for target in re.findall(
            r"\]\(([\w./-]+)(?:#[\w-]+)?\)", re.sub(r"(?s)```.*?```", "", text)
        )
        if not (page.parent / target).exists()
    ]
    assert not broken


def test_commands_are_accepted():
    commands = re.findall(
        r"^ *(?:- )?(?:run: )?raylint( [^#>|<\n]*)",
        "".join(
            block
            for text in TEXT.values()
            for block in re.findall(r"(?s)```(?:sh|yaml)\n.*?```", text)
        ),
        re.MULTILINE,
    )
    assert len(commands) > 10
    for command in commands:
        parse_arguments(shlex.split(command))


def test_every_option_is_documented():
    options = set(re.findall(r"--[\w-]+", build_parser().format_help())) - {"--help"}
    assert options <= set(re.findall(r"--[\w-]+", TEXT[DOCS / "command-line.md"]))


@pytest.mark.parametrize("name", raylint.__all__)
def test_every_public_name_is_documented(name):
    assert re.search(rf"`{name}\b", TEXT[DOCS / "python-api.md"])


def test_the_python_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(REPOSITORY)
    exec(re.search(r"(?s)```python\n(.*?)```", TEXT[DOCS / "python-api.md"])[1], {})
    printed = capsys.readouterr().out
    assert "RAY301" in printed
    assert "default_factory" in printed
