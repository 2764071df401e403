"""What happens in a run, one step at a time."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import libcst as cst

from raylint.analysis.trace.logic import FALSE, Formula
from raylint.analysis.trace.values import (
    MISSING,
    Class,
    Dict,
    Function,
    Holder,
    Obj,
    Scope,
    Unknown,
    Value,
    is_other_settings,
    next_serial,
)
from raylint.source.parsing import Site


@dataclass(eq=False, slots=True, repr=False)
class Frame:
    """One call of a function, or the top level of a module."""

    scope: Scope
    function: Function | None = None
    call: Call | None = None
    """The call that it serves; None for a run's first frame."""
    values: dict[cst.CSTNode, Value] = field(default_factory=dict)
    """What each expression was when it was last evaluated."""
    rank_bound: set[cst.CSTNode] = field(default_factory=set)
    """The names, attributes and subscripts that read what other ranks set otherwise, or never."""
    result: Value = MISSING
    """What it has returned so far."""
    failed: Formula = FALSE
    """The paths on which it raises."""
    on_yield: Callable[[Value], None] | None = None
    has_yielded: bool = False
    """For a generator, which is run to its end when it is called."""

    @property
    def caller(self) -> Frame | None:
        return self.call.frame if self.call is not None else None


class Guard(NamedTuple):
    """A branch on a condition that may differ between ranks."""

    site: Site
    frame: Frame
    reached: Formula
    condition: Formula


class Jump(NamedTuple):
    """A `return`, `break`, `continue` or caught `raise` on its way to where it lands."""

    kind: type[cst.CSTNode]
    path: Formula
    guards: tuple[Guard, ...]
    site: Site


@dataclass(eq=False, slots=True, repr=False)
class Loop:
    """A loop that was not unrolled. Its body is in the trace once, for any iteration."""

    site: Site
    frame: Frame
    entered: Formula
    iterable: Value | None
    exits: list[Jump] = field(default_factory=list)
    serial: int = field(default_factory=next_serial)


class Context(NamedTuple):
    """What is in progress, in this function and in its callers, outermost first."""

    frame: Frame
    loops: tuple[Loop, ...] = ()
    managers: tuple[Value, ...] = ()
    """The context managers of the open `with` blocks."""
    caught: frozenset[str] = frozenset()
    """The last names of the exception classes that a `try` would handle."""
    guards: tuple[Guard, ...] = ()

    def handles(self, *errors: str) -> bool:
        return not self.caught.isdisjoint((*errors, "Exception", "BaseException"))


@dataclass(eq=False, slots=True, repr=False)
class Step:
    """Something that happens at `site`, under the condition `path`."""

    site: Site
    path: Formula
    context: Context
    time: int = field(default_factory=next_serial, kw_only=True)

    @property
    def frame(self) -> Frame:
        return self.context.frame

    def stack(self) -> Iterator[Step]:
        """This step, then each call that led to it."""
        step: Step | None = self
        while step is not None:
            yield step
            step = step.frame.call

    def seen_from(self, frame: Frame) -> Step | None:
        """The step in `frame` that is, or leads to, this one."""
        return next((step for step in self.stack() if step.frame is frame), None)


@dataclass(eq=False, slots=True, repr=False)
class Visit(Step):
    """A statement or expression runs, from `time` until `end`."""

    end: int


class Execution(NamedTuple):
    """The raw form of a Visit. There is one for every node that runs, and few are ever visited."""

    node: cst.CSTNode
    path: Formula
    context: Context
    start: int
    end: int
    value: Value | None


@dataclass(eq=False, slots=True, repr=False)
class Arguments:
    positional: list[Value] = field(default_factory=list)
    keywords: dict[str, Value] = field(default_factory=dict)
    more_positional: Value | None = None
    """What a `*` of unknown length adds."""
    more_keywords: Value | None = None
    """What a `**` with unknown keys adds."""

    def get(self, name: str, position: int | None = None) -> Value | None:
        """None only if the argument is certainly not given."""
        if name in self.keywords:
            return self.keywords[name]
        if position is not None and position < len(self.positional):
            return self.positional[position]
        if self.more_keywords or (position is not None and self.more_positional):
            return Unknown()
        return None

    def by_default(self, name: str, position: int | None = None) -> Value | None:
        """As `get`, but a section of a config file that is unpacked holds only its own keys."""
        is_absent = is_other_settings(self.more_keywords)
        return (replace(self, more_keywords=None) if is_absent else self).get(name, position)

    @property
    def first(self) -> Value | None:
        if self.positional:
            return self.positional[0]
        return self.more_positional or next(iter(self.keywords.values()), None)

    @property
    def values(self) -> list[Value]:
        more = (each for each in (self.more_positional, self.more_keywords) if each is not None)
        return [*self.positional, *self.keywords.values(), *more]


@dataclass(eq=False, slots=True, repr=False)
class Call(Step):
    callee: Value
    args: Arguments
    name: str = ""
    """The usual name of an outside callee, such as `torch.nn.Module().to`; else empty."""
    receiver: Value | None = None
    method: str = ""
    """Set, with `receiver`, for a method that is not the project's own."""
    result: Value = MISSING
    is_dropped: bool = False
    """True when the call is a whole statement."""

    @property
    def is_nameless(self) -> bool:
        """Whether the callee is some function or class that is chosen at run time."""
        return type(self.callee) is Unknown and not self.name and self.method in ("", "__class__")

    def argument_node(self, name: str, position: int | None = None) -> cst.Arg | None:
        """The argument as it is written at the call, unless a `*`, `**` or `partial` hides it."""
        written = self.site.node.args if isinstance(self.site.node, cst.Call) else ()
        for index, argument in enumerate(written):
            if argument.keyword is not None and argument.keyword.value == name:
                return argument
            is_plain = not any(each.star or each.keyword for each in written[: index + 1])
            if index == position and is_plain:
                is_shifted = self.frame.values.get(argument.value) is not self.args.get(name, index)
                return None if is_shifted and len(self.args.values) != len(written) else argument
        return None

    def argument_site(self, name: str, position: int | None = None) -> Site | None:
        argument = self.argument_node(name, position)
        return self.site.at(argument) if argument is not None else None


@dataclass(eq=False, slots=True, repr=False)
class Read(Step):
    """An attribute is read from an object."""

    receiver: Value
    name: str


@dataclass(eq=False, slots=True, repr=False)
class MissingKey(Step):
    """A dict that is known, if only by default, is asked for a key that it lacks."""

    dictionary: Dict
    key: Hashable
    keys: tuple[Hashable, ...]
    setting: Value | None = None
    """The entry of a config file that gives the key, if the code does not."""

    @property
    def is_certain(self) -> bool:
        """Whether no override could mend it."""
        return self.dictionary.is_fully_known and self.setting is None


@dataclass(eq=False, slots=True, repr=False)
class Write(Step):
    """A worker changes something that the driver made. See also `Run.changes`."""

    holder: Holder
    key: Hashable
    old: Value
    new: Value


@dataclass(eq=False, slots=True, repr=False)
class Load(Step):
    """The driver reads a variable after it has launched a job."""

    scope: Scope
    name: str
    value: Value


@dataclass(eq=False, slots=True, repr=False)
class Operation(Step):
    """An operator is applied to a tensor."""

    operands: tuple[Value, ...]


@dataclass(eq=False, slots=True, repr=False)
class Iteration(Step):
    """A pass over a loader or a dataset shard begins. `site` is the expression iterated."""

    source: Value


@dataclass(eq=False, slots=True, repr=False)
class Field(Step):
    """A dataclass field with a default."""

    owner: Class
    name: str
    default: Value


@dataclass(eq=False, slots=True, repr=False)
class Sync(Step):
    """A call that every rank must make. Calls of the same `kind` answer one another."""

    kind: str
    label: str
    guards: tuple[Guard, ...]
    """The enclosing guards, and those of the early exits that come before it."""


REPORT = "report"
UNFOLLOWED = "?"
"""The kind of sync point that stands for project code that was not followed."""


@dataclass(eq=False, slots=True, repr=False)
class Report(Step):
    """A call of `report`."""

    call: Call
    metrics: Value | None
    checkpoint: Value
    deleted: list[Obj]
    """The checkpoint's `TemporaryDirectory`, if that has been closed by now."""
    is_delivered: bool
    """False for a `report` of the wrong library, which V2 drops or rejects."""
