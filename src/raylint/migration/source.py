"""One file of a migration. Its many edits may nest, and are put in order when all are known."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import libcst as cst

from raylint.analysis.syntax.lexical import FileNames, Use
from raylint.findings import Edit
from raylint.fixing.editor import Editor, is_preamble
from raylint.fixing.plan import CannotFix
from raylint.migration.helpers import Helper
from raylint.migration.spelling import Spelling
from raylint.source.tree import walk

_NAME = re.compile(r"<([\w.]+)>")
_CLOSING, _ADDING, _OPENING, _REPLACING = range(4)


class _Piece(NamedTuple):
    start: int
    rank: tuple[int, ...]
    """Among those at one offset: inner brackets close first, and outer ones open first."""
    end: int
    text: str
    owner: tuple[int, int]
    """The text that it belongs to. It goes if that goes."""


class Source(Editor):
    def __init__(self, names: FileNames, is_exported: Callable[[str], bool]) -> None:
        super().__init__(names)
        self.is_exported = is_exported
        self.spelling = Spelling(self)
        self.uses: list[Use] = list(names.ray_uses)
        self.dead_imports: list[tuple[str, str]] = []
        """The name and origin of each import that is to go, though it was never used."""
        self.arguments: set[cst.CSTNode] = set()
        """The receivers that have become a helper's argument."""
        self._pieces: list[_Piece] = []
        self._helpers: dict[str, tuple[str, Helper, cst.BaseStatement]] = {}

    @property
    def has_new_logic(self) -> bool:
        """Whether it gets more than new names, and so more than the safe fixes would give it."""
        return bool(self._helpers) or any("(" in each.text for each in self._pieces)

    def replace_text(self, start: int, end: int, content: str) -> None:
        rank = (_REPLACING if start < end else _ADDING, len(self._pieces))
        if all((e.start, e.end, e.text) != (start, end, content) for e in self._pieces):
            self._pieces.append(_Piece(start, rank, end, content, (start, end)))

    def wrap(self, node: cst.CSTNode, before: str, after: str) -> None:
        start, end = owner = self.file.outer_extent(node)
        number = len(self._pieces)
        self._pieces.append(_Piece(start, (_OPENING, -end, -number), start, before, owner))
        self._pieces.append(_Piece(end, (_CLOSING, -start, number), end, after, owner))

    def changed_nodes(self) -> Iterator[cst.CSTNode]:
        """The innermost name, attribute or call at each of the edits so far."""
        kinds = (cst.Name, cst.Attribute, cst.Call)
        nodes = [(self.file.extent(e), e) for e in self.file.nodes if type(e) in kinds]
        for offset in {each.start for each in self._pieces}:
            around = [node for (start, end), node in nodes if start <= offset <= end]
            yield from around[-2:]

    def spelled(self, text: str, at: cst.CSTNode) -> str:
        """Each `<dotted.name>` in the text will be written as the file's imports allow."""
        return _NAME.sub(lambda name: self.spelling.mark(name[1], at), text)

    def rename(self, use: Use, old: str, new: str, suffix: str = "") -> None:
        """`old` is a leading part of the use's dotted name."""
        node = use.part(old)
        self.replace(node, self.spelling.mark(new, node, instead_of=use.name) + suffix)

    def replace_use(self, use: Use, text: str) -> None:
        self.spelling.retire(use.name)
        self.replace(use.chain, text)

    def call_on_receiver(self, method: cst.Attribute, function: str) -> None:
        """Turns `x.method(a)` into `function(x, a)`, and `x.attribute` into `function(x)`."""
        call, after = self.names.call_of(method), self._end_of_receiver(method)
        self.arguments.add(method.value)
        start, end = self.file.extent(call or method)
        self._pieces.append(_Piece(start, (_OPENING, -end, 1), start, f"{function}(", (start, end)))
        if call is not None and call.args:
            self.replace_text(after, self.file.extent(call.args[0])[0], ", ")
        else:
            self.replace_text(after, end, ")")

    def _end_of_receiver(self, member: cst.Attribute) -> int:
        """Past any comment between the lines of a chain of calls."""
        end, name = self.file.outer_extent(member.value)[1], self.file.extent(member.attr)[0]
        return self.file.text.rindex(".", end, name) if "#" in self.file.text[end:name] else end

    def drop_member(self, member: cst.Attribute) -> None:
        """Turns `x.method()` or `x.attribute` into `x`."""
        whole = self.names.call_of(member) or member
        self.replace_text(self._end_of_receiver(member), self.file.extent(whole)[1], "")

    def helper(self, helper: Helper, at: cst.CSTNode) -> str:
        """Its name here. It is defined once, above the first statement that needs it."""
        around = {at, *self.file.ancestors(at)}
        home = self._start_of_section(next(e for e in self.file.module.body if e in around))
        if helper.name in self._helpers:
            name, earlier, first = self._helpers[helper.name]
            if earlier != helper:
                raise CannotFix("this file would need two kinds of the same helper")
            home = min(home, first, key=self.file.extent)
        else:
            name = self.fresh_name(helper.name)
        self._helpers[helper.name] = name, helper, home
        return name

    @property
    def helper_names(self) -> set[str]:
        return {name for name, _, _ in self._helpers.values()}

    def _start_of_section(self, statement: cst.BaseStatement) -> cst.BaseStatement:
        """A script's statements stay together, below its imports and definitions."""
        file = self.file
        body: list[cst.BaseStatement] = list(file.module.body)
        index, cell = body.index(statement), file.span(statement).cell
        while isinstance(body[index], cst.SimpleStatementLine | cst.For | cst.Try) and index:
            above = body[index - 1]
            is_definition = isinstance(above, cst.FunctionDef | cst.ClassDef)
            imports = any(isinstance(each, cst.Import | cst.ImportFrom) for each in walk(above))
            if is_definition or imports or is_preamble(above) or file.span(above).cell != cell:
                break
            index -= 1
        return body[index]

    def rendered(self, node: cst.CSTNode) -> str:
        """The node's text, with the edits that have been made in it so far."""
        start, end = self.file.outer_extent(node)
        inside = (e for e in self._standing() if start <= e.owner[0] and e.owner[1] <= end)
        parts: list[str] = []
        for piece in inside:
            parts += (self.file.text[start : piece.start], piece.text)
            start = piece.end
        return "".join(parts) + self.file.text[start:end]

    def edits(self) -> list[Edit]:
        """Call it once. What they need imported is then in `spelling`."""
        self._define_helpers()
        self.spelling.settle_imports()
        merged: list[tuple[int, int, str]] = []
        for start, _, end, text, _ in self._standing():
            if merged and start < merged[-1][1]:
                raise CannotFix("two of its changes overlap")
            if merged and start == merged[-1][1] == merged[-1][0]:
                text = merged.pop()[2] + text
            merged.append((start, end, text))
        for start, end, text in merged:
            if (written := self.spelling.resolved(text)) != self.file.text[start:end]:
                super().replace_text(start, end, written)
        return self.plan.edits

    def _standing(self) -> Iterator[_Piece]:
        replaced = [each.owner for each in self._pieces if each.start < each.end]
        for piece in sorted(self._pieces):
            first, last = piece.owner
            if not any(
                start <= first <= last <= end
                and (start, end) != piece.owner
                and (first < last or start < first < end)
                for start, end in replaced
            ):
                yield piece

    def _define_helpers(self) -> None:
        homes = {home: None for _, _, home in self._helpers.values()}
        for home in homes:
            texts = [
                self.spelled(helper.text.replace(helper.name, name, 1), home)
                for name, helper, first in self._helpers.values()
                if first is home
            ]
            start = self.file.extent(home)[0]
            is_first = not self.file.text[self.file.document.cell_at(start).start : start].strip()
            leading = getattr(home, "leading_lines", ())
            blanks = 2 if is_first else sum(line.comment is None for line in leading)
            self.insert_before(home, "\n" * (2 - blanks) + "\n\n\n".join(texts) + "\n\n")
