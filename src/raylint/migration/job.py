"""What each step of a migration works on: the job's files, and what is known of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

import libcst as cst

from raylint.analysis.trace.values import Value
from raylint.findings import Related
from raylint.fixing.plan import CannotFix
from raylint.knowledge.migration import NO_DICT_CHECKPOINTS_FROM, absence
from raylint.knowledge.timeline import Release
from raylint.migration import examples
from raylint.migration.evidence import Evidence
from raylint.migration.examples import Example
from raylint.migration.source import Source
from raylint.rules.api.fallbacks import is_behind_a_test_of_ray, is_by_version, is_excused
from raylint.source.parsing import Site


class Obstacle(NamedTuple):
    site: Site
    reason: str
    example: Example


class OldJob:
    def __init__(
        self,
        sources: Sequence[Source],
        evidence: Evidence,
        release: Release,
        project_has: Callable[..., bool],
    ) -> None:
        """`project_has` searches every file of the project for any of some regular expressions.

        One that starts with a literal is found many times faster.
        """
        self.sources, self.evidence, self.release = sources, evidence, release
        self.project_has = project_has
        self.is_leaving_v1 = False
        """False if the project is on the new Ray already, so that some code may be V2's."""
        self.written_for: tuple[int, ...] | None = None
        """The Ray that it pins, if that is an older one."""
        self.saves_dicts = self.reads_dicts = False
        self.has_unflagged_changes = False
        """Whether a change mends what no rule reports."""
        self.obstacles: list[Obstacle] = []
        self.cautions: list[Related] = []
        """What the migrated job does otherwise, though only when it is run in some other way."""

    @cached_property
    def is_for_air(self) -> bool | None:
        """Whether it is written for Ray 2.6 or earlier: by its pin, or else by the names in it."""
        if self.written_for is not None:
            return self.written_for[:2] < NO_DICT_CHECKPOINTS_FROM
        names = {use.dotted for source in self.sources for use in source.uses}
        on_earlier, on_later = (
            not any(absence(name, Release(minor, v2=False)) for name in names)
            for minor in ((2, 6), (2, 8))
        )
        return None if on_earlier and on_later else on_earlier

    def source_of(self, site: Site) -> Source:
        return next(each for each in self.sources if each.file is site.file)

    def block(self, source: Source, node: cst.CSTNode, reason: str, example: Example) -> None:
        """Code that is written for several Rays stands in nobody's way."""
        site = Site(source.file, node)
        is_never_run = is_excused(source.names, node) and not is_by_version(site)
        if not is_never_run and not is_behind_a_test_of_ray(site):
            self.obstacles.append(Obstacle(site, reason, example))

    def require_one_kind(
        self, source: Source, member: cst.Attribute, is_wanted: Callable[[Value], bool]
    ) -> None:
        """A rewritten member would be wrong for any other object that comes this way."""
        if self.evidence.is_sometimes_other(member.value, is_wanted):
            reason = f"this {member.attr.value} is Ray's only some of the time"
            self.block(source, member, reason, examples.TWO_KINDS)

    @contextmanager
    def or_block(self, source: Source, node: cst.CSTNode, example: Example) -> Iterator[None]:
        """Makes an obstacle of a CannotFix."""
        try:
            yield
        except CannotFix as refusal:
            self.block(source, node, refusal.reason, example)

    def members(self, *names: str) -> Iterator[tuple[Source, cst.Attribute]]:
        """Each `x.name` in the job's files, where `x` is no imported name."""
        for source in self.sources:
            if any(name in source.names.words for name in names):
                imported = {part for use in source.uses for part in _parts(use.chain)}
                for node in source.file.nodes:
                    if type(node) is cst.Attribute and node.attr.value in names:
                        is_import = isinstance(source.file.statement_of(node), _IMPORTS)
                        if node not in imported and not is_import:
                            yield source, node

    def strings(self) -> Iterator[tuple[Source, cst.CSTNode, str]]:
        """Each string literal and piece of an f-string, but for docstrings."""
        for source in self.sources:
            for node in source.file.nodes:
                if type(node) is cst.FormattedStringText:
                    yield source, node, node.value
                elif (
                    type(node) is cst.SimpleString
                    and type(source.file.parent(node)) is not cst.Expr
                ):
                    yield source, node, node.raw_value


_IMPORTS = (cst.Import, cst.ImportFrom)


def _parts(chain: cst.CSTNode) -> Iterator[cst.CSTNode]:
    while isinstance(chain, cst.Attribute):
        yield chain
        chain = chain.value


def literal(node: cst.CSTNode | None) -> str | None:
    return node.raw_value if isinstance(node, cst.SimpleString) else None


def last_word(node: cst.CSTNode) -> str:
    """What the author calls the thing: `b` for `a.b`, `a.b()`, `a.b[0]` and `a["b"]`."""
    if isinstance(node, cst.Subscript):
        return literal(key_of(node)) or last_word(node.value)
    if isinstance(node, cst.Call):
        return last_word(node.func)
    if isinstance(node, cst.Attribute):
        return node.attr.value
    return node.value if isinstance(node, cst.Name) else ""


def key_of(subscript: cst.Subscript) -> cst.CSTNode | None:
    return getattr(subscript.slice[0].slice, "value", None)


def argument_of(call: cst.Call, keyword: str, position: int | None = None) -> cst.Arg | None:
    for index, argument in enumerate(call.args):
        if argument.keyword is not None and argument.keyword.value == keyword:
            return argument
        if index == position and not any(e.keyword or e.star for e in call.args[: index + 1]):
            return argument
    return None


def only_value(source: Source, name: cst.CSTNode) -> cst.Assign | None:
    """The assignment that alone gives a variable its value."""
    bindings = source.names.bindings(name.value, name) if isinstance(name, cst.Name) else []
    statement = source.file.statement_of(bindings[0]) if len(bindings) == 1 else None
    if not isinstance(statement, cst.Assign) or len(statement.targets) != 1:
        return None
    return statement if isinstance(statement.targets[0].target, cst.Name) else None
