"""Writes the parts of the manual that come from raylint itself, so that they cannot go stale.

These are a page for each rule, the table of rules, the README's picture, and each block of a
hand-written page that lies between `<!-- output: raylint ARGUMENTS -->` and `<!-- end -->`, which
is what that command prints in examples/.
"""

from __future__ import annotations

import contextlib
import io
import os
import re
import shlex
from collections.abc import Iterator
from html import escape
from itertools import groupby
from pathlib import Path

from raylint import cli
from raylint.output import rules, terminal
from raylint.rules.catalog import OFF_BY_DEFAULT, RuleInfo, catalog

REPOSITORY = Path(__file__).resolve().parent.parent
RULE_PAGES = REPOSITORY / "docs" / "rules"

_FAMILIES = {
    "RAY0": "About the run",
    "RAY1": "What crosses from the driver to the workers",
    "RAY2": "Resources and devices",
    "RAY3": "Ranks out of step",
    "RAY4": "Training that runs and is wrong",
    "RAY5": "Checkpoints and results",
    "RAY6": "Ray's API, by target version",
    "RAY7": "Python and pins",
    "RAY8": "Frameworks",
    "RAY9": "Ray Data",
}

_NOTICE = "<!-- Written by scripts/generate_docs.py from {}. -->\n\n"
_OUTPUT_BLOCK = re.compile(r"(<!-- output: raylint (.*?) -->\n).*?(<!-- end -->)", re.DOTALL)

_COLUMNS, _CHARACTER_WIDTH, _LINE_HEIGHT, _PADDING = 104, 7.8, 18, 16
_FILLS = {
    terminal.RED: "#ff7b72",
    terminal.GREEN: "#7ee787",
    terminal.YELLOW: "#e3b341",
    terminal.BLUE: "#79c0ff",
    terminal.CYAN: "#56d4dd",
}


class _Screen(io.StringIO):
    def isatty(self) -> bool:
        return True


def _output(arguments: str, colour: str = "never") -> str:
    """What the command shows on a terminal, in examples/."""
    screen, folder, columns = _Screen(), os.getcwd(), os.environ.get("COLUMNS", "")
    os.chdir(REPOSITORY / "examples")
    os.environ["COLUMNS"] = str(_COLUMNS)
    try:
        with contextlib.redirect_stdout(screen):
            status = cli.main([*shlex.split(arguments), "--no-cache", "-q", "--color", colour])
    finally:
        os.chdir(folder)
        os.environ["COLUMNS"] = columns
    if status == cli.ERROR or not screen.getvalue():
        raise SystemExit(f"`raylint {arguments}` shows nothing in examples/")
    return screen.getvalue().strip("\n")


def _with_output(page: str) -> str:
    return _OUTPUT_BLOCK.sub(lambda m: f"{m[1]}```text\n{_output(m[2])}\n```\n{m[3]}", page)


def _picture(arguments: str) -> str:
    lines = [f"$ raylint {arguments}", *_output(arguments, colour="always").split("\n")]
    width = round(_COLUMNS * _CHARACTER_WIDTH) + 2 * _PADDING
    height = len(lines) * _LINE_HEIGHT + 2 * _PADDING
    texts = "".join(
        f'<text y="{_PADDING + row * _LINE_HEIGHT - 4}">{"".join(_spans(line))}</text>\n'
        for row, line in enumerate(lines, 1)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" fill="#e6edf3" font-size="13" xml:space="preserve" '
        'font-family="ui-monospace, Menlo, Consolas, DejaVu Sans Mono, monospace">\n'
        f'<rect width="{width}" height="{height}" rx="8" fill="#0d1117"/>\n{texts}</svg>\n'
    )


def _spans(line: str) -> Iterator[str]:
    """Each run of text starts at its own column, so that marks line up in any font."""
    column = 0
    for codes, painted, plain in re.findall(r"\x1b\[([\d;]+)m(.*?)\x1b\[0m|([^\x1b]+)", line):
        text, styles = painted or plain, codes.split(";")
        fill = "".join(f' fill="{_FILLS[each]}"' for each in styles if each in _FILLS)
        weight = ' font-weight="bold"' if terminal.BOLD in styles else ""
        for run in re.finditer(r"\S+( \S+)*", text):
            x = _PADDING + (column + run.start()) * _CHARACTER_WIDTH
            yield f'<tspan x="{x:.1f}"{fill}{weight}>{escape(run[0], quote=False)}</tspan>'
        column += len(text)


def _file_name(rule: RuleInfo) -> str:
    return f"{rule.code}.md"


def _table_of_rules() -> Iterator[str]:
    yield _NOTICE.format("the rules' files") + "# Rules\n"
    yield "`raylint --explain RULE` shows the same pages. Codes and names never change."
    for prefix, family in groupby(catalog().values(), key=lambda rule: rule.code[:4]):
        yield f"\n## {prefix}xx: {_FAMILIES[prefix]}\n"
        yield "| Code | Name | Reports that | Fix |\n|---|---|---|---|"
        for rule in family:
            note = " Off by default." if rule.code in OFF_BY_DEFAULT else ""
            fix = "yes" if rules.has_fix(rule) else ""
            link = f"[{rule.code}]({_file_name(rule)})"
            yield f"| {link} | `{rule.name}` | {rule.summary}{note} | {fix} |"


def generated() -> dict[Path, str]:
    """What each file must hold."""
    files = {
        RULE_PAGES / "README.md": "\n".join(_table_of_rules()) + "\n",
        REPOSITORY / "docs" / "output.svg": _picture("--select RAY1,RAY2"),
    }
    for rule in catalog().values():
        source = rule.module.replace(".", "/")
        files[RULE_PAGES / _file_name(rule)] = _NOTICE.format(f"src/{source}.py") + rules.page_of(
            rule
        )
    for path in (REPOSITORY / "README.md", *(REPOSITORY / "docs").glob("*.md")):
        if _OUTPUT_BLOCK.search(page := path.read_text(encoding="utf-8")):
            files[path] = _with_output(page)
    return files


def main() -> None:
    files = generated()
    RULE_PAGES.mkdir(exist_ok=True)
    for stale in set(RULE_PAGES.glob("*.md")) - files.keys():
        stale.unlink()
    for path, text in files.items():
        path.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
