"""Builds one fix: edits to the original text, in the file's own style."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

import libcst as cst

from raylint.analysis.syntax.lexical import FileNames
from raylint.analysis.syntax.scopes import words_in
from raylint.analysis.trace.runs import Side
from raylint.findings import Applicability, Edit, Fix
from raylint.fixing.plan import CannotFix as CannotFix
from raylint.fixing.plan import Confinement, Plan, Replaced, Unread
from raylint.source.document import LINE_END
from raylint.source.parsing import ParsedFile, Site
from raylint.source.syntax import strings_and_comments
from raylint.source.tree import walk

TYPE_PRAGMA = re.compile(r"(?:#\s*(?:type|pyright):\s*ignore(?:\[[^\]]*\])?\s*)+")
"""A comment that says nothing once its import has gone."""
_SHARES_A_LINE = "the statement shares its line with another"


class Editor:
    """New text is given with "\\n" for line ends and "\\t" for each level of indentation."""

    def __init__(
        self,
        names: FileNames,
        names_of: Callable[[ParsedFile], FileNames] = FileNames,
        plan: Plan | None = None,
    ) -> None:
        self.names = names
        self.file: ParsedFile = names.file
        self.plan = plan or Plan()
        self._names_of = names_of
        self._editors = {self.file: self}
        self._new_names: set[str] = set()

    def of(self, file: ParsedFile) -> Editor:
        """The editor for another file of the same fix. All of them are written, or none."""
        if file not in self._editors:
            other = self._editors[file] = Editor(self._names_of(file), self._names_of, self.plan)
            other._editors = self._editors
        return self._editors[file]

    def only_for(self, side: Side, node: cst.CSTNode, *, is_private: bool = False) -> None:
        """The fix is dropped if any other side runs the function that is, or holds, this node.

        With `is_private`, so it is if another script runs that function and wants no such fix.
        """
        around = (node, *self.file.ancestors(node))
        function = next(
            (each for each in around if isinstance(each, cst.FunctionDef | cst.Lambda)), None
        )
        if function is None:
            if not side & Side.DRIVER:
                raise CannotFix("this code also runs on the driver")
            return
        site = Site(self.file, function)
        if (earlier := self.plan.functions.get(site)) is not None:
            side, is_private = side & earlier.side, is_private or earlier.is_private
        self.plan.functions[site] = Confinement(side, self._callers(function), is_private)

    def _callers(self, function: cst.CSTNode) -> str:
        """A pattern for a call of the function, or of any in this file that leads to it."""
        definitions = [each for each in self.file.nodes if type(each) is cst.FunctionDef]
        around = {function, *self.file.ancestors(function)}
        words = {each: words_in(each.body) for each in definitions}
        leading = {each.name.value for each in definitions if each in around}
        while more := {f.name.value for f in definitions if words[f] & leading} - leading:
            leading |= more
        return rf"\b(?:{'|'.join(sorted(leading))})(?:\s*\(|\s+as\b)" if leading else ""

    def only_if_unread(
        self, pattern: str, allowing: str = "", *, in_whole_project: bool = False
    ) -> None:
        """The fix is dropped if code that can import this file matches the regular expression.

        What matches `allowing` is not searched. What other scripts share without importing it,
        such as a file, needs `in_whole_project`.
        """
        self.plan.unread.append(Unread(self.file.path, pattern, allowing, in_whole_project))

    def doubt(self, reason: str) -> None:
        """Something cannot be shown, so the fix is unsafe whatever its fixer says."""
        self.plan.doubts.append(reason)

    def defers(self, node: cst.CSTNode) -> None:
        """The expression will run later, more often or less often than it does now."""
        self.plan.deferred.append(Site(self.file, node))

    def means_to_drop(self, call: cst.Call) -> None:
        """Any other call that the edits remove or guard must be known to have no effect."""
        self.plan.accounted_for.add(call)

    def safe(self, message: str) -> Fix:
        return self.fix("safe", message)

    def unsafe(self, message: str) -> Fix:
        return self.fix("unsafe", message)

    def fix(self, applicability: Applicability, message: str) -> Fix:
        if not self.plan.edits:
            raise CannotFix
        return Fix(applicability, message, tuple(dict.fromkeys(self.plan.edits)))

    def source(self, node: cst.CSTNode) -> str:
        self.plan.quoted.append(Site(self.file, node))
        return self.file.source_of(node)

    def replace_text(self, start: int, end: int, content: str) -> None:
        document = self.file.document
        span = document.span(start, end)
        original = document.source_at(span)
        cell = document.cell_at(start)
        # They differ across cells, and where a notebook's magic was masked.
        if original != self.file.text[start:end] or end > cell.start + len(cell.source):
            raise CannotFix("it would change a magic, or span two cells")
        # A file, or a notebook above all, may mix line ends: new lines take their neighbour's.
        if ending := LINE_END.search(cell.source, start - cell.start) or LINE_END.search(
            cell.source
        ):
            content = LINE_END.sub(ending[0], content)
        if not document.can_take(edit := Edit(span, original, content)):
            raise CannotFix("the way in which this file is saved does not allow the edit")
        self.plan.edits.append(edit)
        self.plan.replaced.append(Replaced(self.file, start, end))

    def replace(self, node: cst.CSTNode, content: str) -> None:
        """Parentheses around the node stay."""
        self.replace_text(*self.file.extent(node), content)

    def wrap(self, node: cst.CSTNode, before: str, after: str) -> None:
        """Puts text on both sides of the node, which keeps its own lines and comments."""
        start, end = self.file.outer_extent(node)
        for offset, text in ((start, before), (end, after)):
            if text:
                self.replace_text(offset, offset, text)

    def append_call(self, node: cst.BaseExpression, suffix: str) -> None:
        """Adds `.method(...)` to an expression, with parentheses if it needs them."""
        binds_tightly = isinstance(node, cst.Name | cst.Attribute | cst.Call | cst.Subscript)
        needs_parentheses = not binds_tightly and not node.lpar
        self.wrap(
            node, "(" if needs_parentheses else "", f"){suffix}" if needs_parentheses else suffix
        )

    def remove_argument(self, call: cst.Call, argument: cst.Arg) -> None:
        self.remove_item(call.args, argument)

    def remove_item(self, items: Sequence[cst.CSTNode], item: cst.CSTNode) -> None:
        """Takes one item, with its comma, out of a list of arguments or imported names."""
        text, index = self.file.text, items.index(item)
        start, end = self.file.extent(item)
        comma = re.compile(r"[ \t]*,?[ \t]*").match(text, end)
        after = comma.end() if comma else end
        line_start = self.line_start(start)
        is_alone = isinstance(item, cst.ImportAlias) and not text[line_start:start].strip()
        if is_alone and TYPE_PRAGMA.fullmatch(text, after, self.line_end(after)):
            after = self.line_end(after)
        if not text[line_start:start].strip() and (ending := LINE_END.match(text, after)):
            self.replace_text(line_start, ending.end(), "")
        elif not text[line_start:start].strip() and text.startswith("#", after):
            self.replace_text(start, after, "")  # On the line above, the comment would be false.
        elif index + 1 < len(items) and after == self.file.extent(items[index + 1])[0]:
            self.replace_text(start, after, "")
        elif index and "#" not in text[(previous := self.file.extent(items[index - 1])[1]) : start]:
            self.replace_text(previous, end, "")
        else:
            self.replace_text(start, after, "")

    def add_keyword(self, call: cst.Call, *keywords: str) -> None:
        """Adds each `name=value` as the last argument, on its own line if the others are."""
        keyword = ", ".join(keywords)
        if not call.args:
            closing = self.file.extent(call)[1] - 1
            self.replace_text(closing, closing, keyword)
            return
        last = call.args[-1]
        start, end = self.file.extent(last)
        indent = self.file.text[self.line_start(start) : start]
        tail = self.file.text[end : self.line_end(end)]
        if not indent.strip() and re.fullmatch(r"\s*,\s*(#.*)?", tail):
            offset = self.line_end(end)
            lines = (f"{self.newline}{indent}{each}," for each in keywords)
            self.replace_text(offset, offset, "".join(lines))
        else:
            self.replace_text(end, end, f", {keyword}")

    @property
    def newline(self) -> str:
        return self.file.module.default_newline

    def quoted(self, text: str) -> str:
        """A string literal in the quotes that the file mostly uses."""
        source = self.file.text
        quote = "'" if source.count("'") > source.count('"') - 3 * source.count('"""') else '"'
        return f"{quote}{text}{quote}"

    def line_start(self, offset: int) -> int:
        text = self.file.text
        return max(text.rfind("\n", 0, offset), text.rfind("\r", 0, offset)) + 1

    def line_end(self, offset: int) -> int:
        ending = LINE_END.search(self.file.text, offset)
        return ending.start() if ending else len(self.file.text)

    def whole_line(self, statement: cst.CSTNode) -> cst.BaseStatement:
        """The line or compound statement that it is, if it does not share that with another."""
        parent = self.file.parent(statement)
        if isinstance(parent, cst.SimpleStatementLine) and len(parent.body) == 1:
            return parent
        if isinstance(statement, cst.BaseStatement):
            return statement
        raise CannotFix(_SHARES_A_LINE)

    def _start_of(self, statement: cst.CSTNode) -> int:
        decorators = getattr(statement, "decorators", ())
        return self.file.extent(decorators[0] if decorators else statement)[0]

    def indentation(self, statement: cst.CSTNode) -> str:
        start = self._start_of(statement)
        indentation = self.file.text[self.line_start(start) : start].lstrip("\f")
        if indentation.strip():
            raise CannotFix(_SHARES_A_LINE)
        return indentation

    def laid_out(self, text: str, beside: cst.CSTNode) -> list[str]:
        """The lines of new text, indented to stand beside a statement."""
        indentation, unit = self.indentation(beside), self._indent_unit(beside)
        return [
            indentation + unit * (len(line) - len(line.lstrip("\t"))) + line.lstrip("\t")
            if line
            else ""
            for line in text.split("\n")
        ]

    def _indent_unit(self, beside: cst.CSTNode) -> str:
        body = getattr(beside, "body", None)
        block = (
            body
            if isinstance(body, cst.IndentedBlock)
            else self.file.enclosing(beside, cst.IndentedBlock)
        )
        return (block and block.indent) or self.file.module.default_indent

    def insert_before(self, statement: cst.CSTNode, text: str) -> None:
        """Above the statement, and above the comment that introduces it."""
        line = self.whole_line(statement)
        offset = self.line_start(self._start_of(line))
        cell_start = self.file.document.cell_at(offset).start
        for leading in reversed(line.leading_lines):  # type: ignore[attr-defined]
            if leading.comment is None or offset <= cell_start:
                break
            offset = self.line_start(
                len(self.file.text[:offset].removesuffix("\n").removesuffix("\r"))
            )
        self.replace_text(
            offset, offset, "".join(each + self.newline for each in self.laid_out(text, line))
        )

    def insert_after(self, statement: cst.CSTNode, text: str) -> None:
        line = self.whole_line(statement)
        offset = self.line_end(self.file.extent(line)[1])
        self.replace_text(
            offset, offset, "".join(self.newline + each for each in self.laid_out(text, line))
        )

    def insert_at_top(self, block: cst.BaseSuite, text: str) -> None:
        """As the first statement of a block, but below its docstring and imports."""
        if not isinstance(block, cst.IndentedBlock):
            raise CannotFix(_SHARES_A_LINE)
        first = next((each for each in block.body if not is_preamble(each)), None)
        if first is None:
            raise CannotFix
        self.insert_before(first, text)

    def put_under(self, statement: cst.CSTNode, header: str) -> None:
        """Makes a simple statement the body of a new `if`, which may then skip its effects."""
        line = self.whole_line(statement)
        self.plan.guarded.append(Site(self.file, statement))
        strings = (n for n in walk(line) if isinstance(n, cst.SimpleString | cst.FormattedString))
        if any(LINE_END.search(self.source(each)) for each in strings):
            raise CannotFix("indenting it would change a string of several lines")
        start, end = self.file.extent(line)
        outer, unit = self.indentation(line), self._indent_unit(line)
        self.replace_text(start, start, f"{header}{self.newline}{outer}{unit}")
        for ending in LINE_END.finditer(self.file.text, start, end):
            if self.file.text[ending.end() : self.line_end(ending.end())].strip():
                self.replace_text(ending.end(), ending.end(), unit)

    def remove_statement(self, statement: cst.CSTNode) -> None:
        """Its comment stays, and so does a `pass` if the block would be left empty."""
        line = self.whole_line(statement)
        start, end = self.file.extent(line)
        block = self.file.parent(line)
        rest = self.file.text[end : self.line_end(end)]
        cell = self.file.document.cell_at(start)
        is_import = isinstance(statement, cst.Import | cst.ImportFrom)
        if is_import and TYPE_PRAGMA.fullmatch(rest.strip()):
            end, rest = end + len(rest), ""
        inner = self.comments_inside(statement) if is_import else ""
        if isinstance(block, cst.IndentedBlock) and len(block.body) == 1:
            self.replace_text(start, end, f"{inner}pass")
        elif inner:
            self.replace_text(start, end, inner.rstrip())
        elif "#" in rest:
            self.replace_text(start, end + rest.index("#"), "")
        else:
            ending = LINE_END.search(self.file.text, end)
            last = min(
                ending.end() if ending else len(self.file.text), cell.start + len(cell.source)
            )
            self.replace_text(self.line_start(start), last, "")

    def comments_between(self, start: int, end: int) -> list[str]:
        found = (each[0] for each in strings_and_comments(self.file.text[start:end]))
        return [each for each in found if each.startswith("#")]

    def comments_inside(self, statement: cst.CSTNode) -> str:
        """As lines to put in its place, each followed by its indentation."""
        found = self.comments_between(*self.file.extent(statement))
        kept = [each for each in found if not TYPE_PRAGMA.fullmatch(each)]
        return "".join(f"{each}{self.newline}{self.indentation(statement)}" for each in kept)

    def fresh_name(self, wanted: str) -> str:
        """A name that nothing in the file uses."""
        name, number = wanted, 1
        while name in self.names.words or name in self._new_names:
            number += 1
            name = f"{wanted}_{number}"
        self._new_names.add(name)
        return name


def is_preamble(statement: cst.CSTNode) -> bool:
    """A docstring, an import, or a `global` or `nonlocal` declaration."""
    if not isinstance(statement, cst.SimpleStatementLine):
        return False
    return all(
        isinstance(each, cst.Import | cst.ImportFrom | cst.Global | cst.Nonlocal)
        or (isinstance(each, cst.Expr) and isinstance(each.value, cst.SimpleString))
        for each in statement.body
    )
