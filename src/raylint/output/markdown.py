"""Shows on a terminal the Markdown that rule pages use: headings, prose, lists, tables and code."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator

from raylint.output.terminal import BOLD, CYAN, DIM, GREEN, MAGENTA, Terminal, width_of

_WIDEST_PROSE = 100
_INDENT = "  "
_BLOCK = re.compile(r"^```(?P<language>\w*)\n(?P<code>(?s:.*?))^```$|(?:^(?!```).+\n?)+", re.M)
_INLINE = re.compile(r"`(?P<code>[^`]+)`|\*\*(?P<strong>.+?)\*\*|\[(?P<link>[^]]+)\]\([^)]+\)")
_PYTHON_TOKEN = re.compile(r"""#.*|"[^"\n]*"|'[^'\n]*'|\w+""")
_ITEM = re.compile(r"^(-|\d+\.) ", re.M)


def render(markdown: str, terminal: Terminal) -> str:
    terminal = terminal._replace(width=min(terminal.width or _WIDEST_PROSE, _WIDEST_PROSE))
    blocks = ("\n".join(_block(match, terminal)) for match in _BLOCK.finditer(markdown))
    return "\n\n".join(blocks) + "\n"


def inline(text: str, terminal: Terminal) -> str:
    def shown(match: re.Match[str]) -> str:
        if match["code"]:
            return terminal.paint(match["code"], CYAN) if terminal.has_colour else match[0]
        return terminal.paint(match["strong"], BOLD) if match["strong"] else match["link"]

    return _INLINE.sub(shown, " ".join(text.split()))


def _block(match: re.Match[str], terminal: Terminal) -> Iterator[str]:
    text = match[0].strip()
    if match["code"] is not None:
        code = _highlighted(match["code"], terminal) if match["language"] == "python" else None
        yield from (
            f"{_INDENT * 2}{line}".rstrip() for line in (code or match["code"]).splitlines()
        )
    elif text.startswith("#"):
        yield terminal.paint(text.lstrip("# "), BOLD)
    elif text.startswith("|"):
        yield from _table(text, terminal)
    elif _ITEM.match(text):
        pieces = _ITEM.split(text)
        for bullet, item in zip(pieces[1::2], pieces[2::2], strict=True):
            lead = f"{_INDENT}{bullet} "
            yield from terminal.wrap(inline(item, terminal), lead, " " * len(lead))
    else:
        yield from terminal.wrap(inline(text, terminal), _INDENT, _INDENT)


def _highlighted(code: str, terminal: Terminal) -> str:
    def painted(match: re.Match[str]) -> str:
        if keyword.iskeyword(match[0]):
            return terminal.paint(match[0], MAGENTA)
        style = {"#": DIM, '"': GREEN, "'": GREEN}.get(match[0][0])
        return terminal.paint(match[0], style) if style else match[0]

    return _PYTHON_TOKEN.sub(painted, code)


def _table(text: str, terminal: Terminal) -> Iterator[str]:
    heads, _, *rows = (
        [inline(cell.replace("\\|", "|"), terminal) for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
        for line in text.splitlines()
    )
    heads = [terminal.paint(head, BOLD) for head in heads]
    widths = [max(map(width_of, column)) for column in zip(heads, *rows, strict=False)]
    if sum(widths) + len(_INDENT) * len(widths) <= (terminal.width or _WIDEST_PROSE):
        for row in (heads, *rows):
            cells = zip(row, widths, strict=False)
            yield "".join(_INDENT + c + " " * (w - width_of(c)) for c, w in cells).rstrip()
        return
    # Too wide for columns, so each row becomes a paragraph.
    for row in rows:
        pairs = zip(heads, row, strict=False)
        joined = "; ".join(f"{head}: {cell}" for head, cell in pairs if cell)
        yield from terminal.wrap(joined, f"{_INDENT}- ", _INDENT * 2)
