"""CPython's view of a text, and the limits that keep libcst's parser from overflowing."""

from __future__ import annotations

import ast
import re
import warnings
from collections import Counter
from collections.abc import Iterator

MAX_NESTING = 200
MAX_STATEMENT_TOKENS = 3_000
MAX_BRANCHES = 3_000

_STRING = (
    r'"""(?:[^"\\]+|\\.|"(?!""))*(?:"""|\\?\Z)'
    r"|'''(?:[^'\\]+|\\.|'(?!''))*(?:'''|\\?\Z)"
    r'|"(?:[^"\\\r\n]+|\\\r\n|\\.)*"?'
    r"|'(?:[^'\\\r\n]+|\\\r\n|\\.)*'?"
)
_COMMENT = r"#[^\r\n]*"
_LEXEME = re.compile(rf"{_STRING}|{_COMMENT}|\\\r?\n|\w+|[^ \t\f]", re.DOTALL)
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|{_COMMENT}", re.DOTALL)
_STATEMENT_START = re.compile(
    r"\n(?<!\\\n)(?<!\\\r\n)[ \t]*(?:def|class|import|return|raise|try|with|while) "
)
# Formatted and template strings, type parameters and aliases, `except`, and `*` in a subscript.
_JOINED_TEMPLATE = r"""["'](?:[\s\\]|#[^\r\n]*[\r\n])*(?:[rR][tT]|[tT][rR]?)["']"""
_MAY_BE_NEWER = (
    r"""\b[rR]?[fFtT][rR]?["']|\b(?:def|class)\s+\w+\s*\[|\btype\s+\w|\bexcept\b|[\[,:]\s*\*"""
)


def parse_with_cpython(text: str) -> ast.Module:
    """Raises SyntaxError for whatever CPython refuses."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ast.parse(text)
        except (ValueError, MemoryError, RecursionError) as error:
            raise SyntaxError(str(error) or "too complex to parse") from None


def is_valid_python(text: str) -> bool:
    if excess(text) is not None:
        return False
    try:
        parse_with_cpython(text)
    except SyntaxError:
        return False
    return True


def may_be_newer(text: str) -> bool:
    """Whether it has a sign of syntax that some supported Python lacks."""
    return re.search(_MAY_BE_NEWER, text) is not None


def is_newer_python(text: str) -> bool:
    """Whether libcst, which knows syntax that the running Python may not, takes it as a whole."""
    if not may_be_newer(text) or excess(text) is not None or text.rstrip().endswith("\\"):
        return False
    import libcst

    from raylint.source.stack import on_deep_stack

    try:
        on_deep_stack(lambda: libcst.parse_module(f"pass\n{as_libcst_reads(text)}\n"))
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # The native parser's panics are not Exceptions.
        return False
    return True


def as_libcst_reads(text: str) -> str:
    """libcst fails on template strings that stand side by side, so those become f-strings."""
    if not re.search(_JOINED_TEMPLATE, text):
        return text
    characters = list(text)
    for string in strings_and_comments(text):
        start = max(string.start() - 3, 0)
        prefix = re.search(r"(?i)\b(?:r(t)|(t)r?)\Z", text[start : string.start()])
        if prefix and string[0][0] != "#":
            characters[start + prefix.start(prefix.lastindex or 0)] = "f"
    return "".join(characters)


def strings_and_comments(text: str) -> Iterator[re.Match[str]]:
    """Unlike `tokenize`, this reads syntax newer than the running Python, and never raises."""
    return _STRING_OR_COMMENT.finditer(text)


def statement_rows(text: str) -> list[range]:
    """The rows of each simple statement, decorator, and header of a compound statement."""
    for counts_brackets in (True, False):
        statements, first, row, depth = [], 0, 1, 0
        for lexeme in _LEXEME.findall(re.sub(r"\r\n?", "\n", text) + "\n"):
            if lexeme == "\n" and first and not depth:
                statements.append(range(first, row + 1))
                first = 0
            elif lexeme[0] not in "#\n":
                first = first or row
                if counts_brackets:
                    depth = max(depth + (lexeme in "([{") - (lexeme in ")]}"), 0)
            row += lexeme.count("\n")
        # A bracket that is never closed must not make one statement of the rest of the file.
        if not depth:
            break
    return statements


def without_prose(text: str) -> str:
    """The text less its comments, and less the strings that cannot hold code."""
    return _STRING_OR_COMMENT.sub(lambda m: m[0] if text[m.start() - 1] in "fFrR" else "", text)


def comments_in(text: str) -> Counter[str]:
    """`# noqa  # why` counts as two, since a fix may bring comments together on one line."""
    comments = (m[0].rstrip() for m in strings_and_comments(text) if m[0][0] == "#")
    return Counter(part for each in comments for part in re.split(r"(?<=\S)\s+(?=#)", each))


def excess(text: str) -> tuple[str, int] | None:
    """The limit that the text exceeds, and the offset at which it does.

    The parser recurses once for each bracket, `elif`, and link of a chain such as `a or b or c`.
    A comma ends a chain, so a long table of data is within the limits.
    """
    if text.count("elif") > MAX_BRANCHES and (offset := _longest_elif_chain(text)) is not None:
        return f"an `if` has more than {MAX_BRANCHES:,} branches", offset
    if _is_plainly_small(text):
        return None
    outer_chains: list[int] = []
    chain = lambdas = 0
    for match in _LEXEME.finditer(text):
        lexeme = match[0]
        if lexeme in "([{":
            chain += 1
            outer_chains.append(chain)
            if len(outer_chains) > MAX_NESTING:
                return f"brackets are nested more than {MAX_NESTING} deep", match.start()
        elif lexeme in ")]}":
            chain = outer_chains.pop() if outer_chains else 0
        elif lexeme in ",;":
            chain = outer_chains[-1] if outer_chains else 0
        elif lexeme in "\r\n":
            chain, lambdas = (chain, lambdas) if outer_chains else (0, 0)
        elif lexeme[0] != "#":
            chain += 1
            lambdas += lexeme == "lambda"  # Their parameters' commas end nothing.
            if len(lexeme) > MAX_NESTING and text[match.start() - 1] in "fFrRtT":
                chain += _widest_field(lexeme)
            if max(chain, lambdas) > MAX_STATEMENT_TOKENS:
                return f"an expression is over {MAX_STATEMENT_TOKENS:,} tokens long", match.start()
    return None


def _is_plainly_small(text: str) -> bool:
    """Tells, several times faster than counting tokens, that no statement comes near a limit."""

    def stand_in(match: re.Match[str]) -> str:
        is_formatted = text[match.start() - 1] in "fFrRtT"
        return "" if match[0][0] == "#" else "s" * (len(match[0]) if is_formatted else 1)

    stretches = _STATEMENT_START.split(_STRING_OR_COMMENT.sub(stand_in, text).replace("    ", ""))
    for stretch in stretches:
        opened = sum(map(stretch.count, "([{"))
        is_closed = opened == sum(map(stretch.count, ")]}"))
        if len(stretch) > MAX_STATEMENT_TOKENS or opened > MAX_NESTING or not is_closed:
            return False
    return True


def _longest_elif_chain(text: str) -> int | None:
    lengths: Counter[str] = Counter()
    for match in re.finditer(r"^([ \t]*)(el)?if\b", text, re.MULTILINE):
        lengths[match[1]] = lengths[match[1]] + 1 if match[2] else 0
        if lengths[match[1]] > MAX_BRANCHES:
            return match.start()
    return None


def _widest_field(literal: str) -> int:
    """A generous count of the tokens in the largest replacement field of an f-string."""
    fields = re.findall(r"\{([^}]*)", literal.replace("{{", ""))
    return max((len(re.findall(r"\w+|\S", field)) for field in fields), default=0)


def compiles(text: str) -> bool:
    """Stricter than parsing: it also checks `nonlocal`, `return`, repeated keywords and so on."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            compile(text, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        except (SyntaxError, ValueError, MemoryError, RecursionError):
            return False
    return True
