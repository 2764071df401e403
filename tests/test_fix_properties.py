"""However a fixture is laid out, its fixes keep it valid, commented and stable."""

import ast
import random

import libcst as cst
import pyflakes.checker
import pyflakes.messages
import pytest
from fixture_cases import CASES, MARKER, checker_for

from raylint.engine.repair import repair
from raylint.source.syntax import comments_in

FIXABLE = [case for case in CASES if {"fix", "unsafe-fix"} & set(case.expected.values())]


class Dishevel(cst.CSTTransformer):
    """Adds comments, line breaks, parentheses and semicolons wherever Python allows them."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def happens(self):
        return self.random.random() < 0.2

    def comment(self):
        return cst.Comment(f"# naïve {self.random.randrange(10**6)}")

    def broken_line(self):
        end = cst.TrailingWhitespace(cst.SimpleWhitespace("  "), self.comment())
        return cst.ParenthesizedWhitespace(end, indent=True, last_line=cst.SimpleWhitespace("  "))

    def visit_FormattedString(self, _):
        """Before Python 3.12, an f-string can hold neither a comment nor a line break."""
        return False

    def leave_Arg(self, _, node):
        if self.happens():
            return node.with_changes(comma=cst.Comma(whitespace_after=self.broken_line()))
        if self.happens() and not isinstance(node.value, cst.GeneratorExp):
            parentheses = {"lpar": [cst.LeftParen()], "rpar": [cst.RightParen()]}
            return node.with_changes(value=node.value.with_changes(**parentheses))
        return node

    def leave_Call(self, _, node):
        return (
            node.with_changes(whitespace_before_args=self.broken_line()) if self.happens() else node
        )

    def leave_SimpleStatementLine(self, _, node):
        if self.happens():
            end = cst.TrailingWhitespace(cst.SimpleWhitespace("  "), self.comment())
            return node.with_changes(trailing_whitespace=end)
        if self.happens():
            return node.with_changes(leading_lines=[cst.EmptyLine(comment=self.comment())])
        return node.with_changes(body=[*node.body, cst.Pass()]) if self.happens() else node

    def leave_IndentedBlock(self, _, node):
        (first, *rest) = node.body
        if not rest and isinstance(first, cst.SimpleStatementLine) and self.happens():
            return cst.SimpleStatementSuite(first.body)
        return node.with_changes(indent=self.random.choice(["  ", "   ", "    "]))


def undefined_names(source):
    messages = pyflakes.checker.Checker(ast.parse(source)).messages
    kinds = (pyflakes.messages.UndefinedName, pyflakes.messages.UndefinedLocal)
    return {message.message_args[0] for message in messages if isinstance(message, kinds)}


def fixed(folder):
    checker = checker_for("ALL", unsafe_fixes=True)
    result = repair(checker, checker.named_files([str(folder)]))
    assert not result.outcome.internal_errors
    return result.changes


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("case", FIXABLE, ids=str)
def test_fixes_on_a_dishevelled_fixture(case, seed, tmp_path):
    def dishevelled(text):
        code = cst.parse_module(MARKER.sub("", text)).visit(Dishevel(f"{case} {seed}")).code
        return (code.rstrip("\n") if seed % 2 else code).encode()

    for path, change in fixed(case.write(tmp_path, dishevelled)).items():
        compile(change.after, path, "exec")
        assert not comments_in(change.before.decode()) - comments_in(change.after.decode())
        assert undefined_names(change.after) <= undefined_names(change.before)
        (tmp_path / path).write_bytes(change.after)
    assert fixed(tmp_path) == {}
