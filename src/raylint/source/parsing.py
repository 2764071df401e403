"""A document parsed by libcst, with the exact place of every node in the original text."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple, TypeVar

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from raylint.errors import UnreadableFile
from raylint.findings import Span
from raylint.source.document import LINE_END, Cell, Document
from raylint.source.syntax import as_libcst_reads, excess, may_be_newer, parse_with_cpython
from raylint.source.tree import children, functions_in

Node = TypeVar("Node", bound=cst.CSTNode)
_COMPOUND = (cst.For, cst.While, cst.With, cst.FunctionDef, cst.ClassDef)


class ParsedFile:
    """Raises UnreadableFile for a text that does not parse. Call it on a deep stack."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.path = document.path
        self.text = document.text
        self.module = _parse(document)

    @cached_property
    def nodes(self) -> list[cst.CSTNode]:
        """All of them, in the order of the text, for the several passes that need each one."""
        return [self.module, *self._parents]

    @cached_property
    def _parents(self) -> dict[cst.CSTNode, cst.CSTNode]:
        """It has the nodes in the order of the text."""
        parents: dict[cst.CSTNode, cst.CSTNode] = {}
        pending: list[tuple[cst.CSTNode, cst.CSTNode]]
        pending = [(child, self.module) for child in reversed(children(self.module))]
        while pending:
            node, parents[node] = pending.pop()
            if type(node) is not cst.Name:
                pending += [(child, node) for child in reversed(children(node))]
        return parents

    @cached_property
    def _numbers(self) -> dict[cst.CSTNode, int]:
        return dict(zip(self.nodes, count(), strict=False))

    @cached_property
    def _function_numbers(self) -> dict[cst.CSTNode, int]:
        return dict(zip(functions_in(self.module), count(), strict=False))

    def key(self, node: cst.CSTNode) -> str:
        """Names a node across processes, without the cost of working out its position."""
        if type(node) is cst.FunctionDef:
            return f"def{self._function_numbers[node]} {self.path}"
        return f"{self._numbers[node]} {self.path}"

    def parent(self, node: cst.CSTNode) -> cst.CSTNode | None:
        return self._parents.get(node)

    def ancestors(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        """What encloses the node, innermost first."""
        while (parent := self._parents.get(node)) is not None:
            yield parent
            node = parent

    def enclosing(self, node: cst.CSTNode, kind: type[Node]) -> Node | None:
        return next((each for each in self.ancestors(node) if isinstance(each, kind)), None)

    def statement_of(self, node: cst.CSTNode) -> cst.CSTNode:
        """The simple statement, or else the compound statement, of which the node is part."""
        kinds = (cst.BaseSmallStatement, cst.BaseCompoundStatement)
        return next((n for n in (node, *self.ancestors(node)) if isinstance(n, kinds)), node)

    @cached_property
    def _places(self) -> _Places:
        return _Places(self.module, as_libcst_reads(self.text))

    def extent(self, node: cst.CSTNode) -> tuple[int, int]:
        """The node's offsets in `text`, without the parentheses around it."""
        return self._places.extent(node)

    def outer_extent(self, node: cst.CSTNode) -> tuple[int, int]:
        """The node's offsets in `text`, with the parentheses around it."""
        if isinstance(node, cst.BaseExpression) and node.lpar:
            return self.extent(node.lpar[0])[0], self.extent(node.rpar[-1])[1]
        return self.extent(node)

    def source_of(self, node: cst.CSTNode) -> str:
        start, end = self.outer_extent(node)
        return self.text[start:end]

    def span(self, node: cst.CSTNode) -> Span:
        """Where to report the node: for a compound statement, that is its header."""
        start, end = self.extent(node)
        if isinstance(node, cst.If):
            _, end = self.outer_extent(node.test)
        elif isinstance(node, _COMPOUND):
            end = self.text.rindex(":", start, self.extent(node.whitespace_before_colon)[1] + 1)
        return self.document.span(start, end)


class Site(NamedTuple):
    """A node, and the file that it is in."""

    file: ParsedFile
    node: cst.CSTNode

    @property
    def span(self) -> Span:
        return self.file.span(self.node)

    @property
    def source(self) -> str:
        return self.file.source_of(self.node)

    @property
    def statement(self) -> Site:
        return Site(self.file, self.file.statement_of(self.node))

    def at(self, node: cst.CSTNode) -> Site:
        return Site(self.file, node)


def _parse(document: Document) -> cst.Module:
    text = document.text
    if (past_limit := excess(text)) is not None:
        raise _unreadable(document, *past_limit)
    try:
        return cst.parse_module(as_libcst_reads(text))
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # The native parser's panics are not Exceptions.
        refusal = error
    lines = Cell(None, text, 0).line_starts
    row = min(getattr(refusal, "raw_line", 1), len(lines))
    try:
        parse_with_cpython(text)
    except SyntaxError as error:
        first = min(error.lineno or 1, len(lines))
        # libcst names the token after the fault, which may be on the next line.
        if may_be_newer(Cell(None, text, 0).lines[first - 1]) and row not in (first, first + 1):
            reason = f"neither libcst nor this Python can parse it (line {first}: {error.msg})"
            raise _unreadable(document, reason, lines[row - 1]) from None
        start = lines[first - 1] + max(error.offset or 1, 1) - 1
        raise _unreadable(document, f"it has a syntax error ({error.msg})", start) from None
    raise _unreadable(document, "it is valid Python that libcst cannot parse", lines[row - 1])


def _unreadable(document: Document, reason: str, offset: int) -> UnreadableFile:
    span = document.span(offset, offset)
    return UnreadableFile(reason, span.start.row, span.start.column, span.cell)


class _Metadata(MetadataWrapper):
    def visit_batched(self, visitors: Iterable[Any], *args: Any, **keywords: Any) -> cst.CSTNode:
        """libcst would rebuild the whole tree even for no visitor, which doubles the cost."""
        visitors = list(visitors)
        return super().visit_batched(visitors, *args, **keywords) if visitors else self.module


class _Places:
    """libcst gives positions in the code that it generates, which can lack white space."""

    def __init__(self, module: cst.Module, text: str) -> None:
        self._ranges = _Metadata(module, unsafe_skip_copy=True).resolve(PositionProvider)
        generated = module.code
        self._line_starts = [0, *(match.end() for match in LINE_END.finditer(generated))]
        self._length = len(text)
        self._drift = _drift(generated, text)

    def extent(self, node: cst.CSTNode) -> tuple[int, int]:
        place = self._ranges[node]
        start, end = (self._generated_offset(p.line, p.column) for p in (place.start, place.end))
        # The end is placed by its last character, since white space may be missing just after it.
        first = self._original(start)
        return first, self._original(end - 1) + 1 if end > start else first

    def _generated_offset(self, row: int, column: int) -> int:
        return self._line_starts[min(row, len(self._line_starts)) - 1] + column

    def _original(self, offset: int) -> int:
        _, shift = self._drift[bisect_right(self._drift, offset, key=lambda pair: pair[0]) - 1]
        return min(offset + shift, self._length)


def _drift(generated: str, text: str) -> list[tuple[int, int]]:
    """Pairs of an offset in `generated` and how much later the text from there on is in `text`."""
    shifts = [(0, 0)]
    if generated == text:
        return shifts
    here = there = 0
    while here < len(generated) and there < len(text):
        if generated[here] == text[there]:
            here, there = here + 1, there + 1
            continue
        if text[there] in " \t\f\r\n\\" or not generated[here].isspace():
            there += 1
        else:
            here += 1
        shifts.append((here, there - here))
    return shifts
