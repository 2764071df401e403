"""What an expression can be."""

from __future__ import annotations

import enum
import itertools
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import libcst as cst

from raylint.analysis.trace.logic import TRUE, Formula, Variance
from raylint.analysis.trace.tags import How, Slot

if TYPE_CHECKING:
    from raylint.analysis.trace.steps import Call
    from raylint.findings import Span
    from raylint.project.imports import ModuleLocation
    from raylint.source.parsing import ParsedFile, Site

next_serial = itertools.count(1).__next__


REST = Slot.REST
NAMESPACE = "argparse.Namespace()"
"""The `type_name` of an object that is nothing but its attributes."""


@dataclass(eq=False, slots=True, kw_only=True, repr=False)
class Value:
    term: int = field(default_factory=next_serial)
    """Values computed in the same way from the same things have the same term."""
    variance: Variance = 0
    site: Site | None = None
    """The expression that made it."""
    made_by: Call | None = None
    """The call of outside code, or of a class, that made it."""
    type_name: str = ""
    """Its name in the knowledge tables: `ray.train.get_context()` for that call's result."""


MISSING = Value()
"""Stands for an entry or attribute on the paths where it is absent."""


@dataclass(eq=False, slots=True, repr=False)
class Const(Value):
    value: Any
    is_literal: bool = False
    origin: Span | None = None
    """Where a config file or a manifest states it."""

    def __post_init__(self) -> None:
        self.term = hash(repr(self.value))


NONE = Const(None, is_literal=True)
YES = Const(True, is_literal=True)
NO = Const(False, is_literal=True)


class Kind(enum.Enum):
    ANY = enum.auto()
    NUMBER = enum.auto()
    TEXT = enum.auto()
    TENSOR = enum.auto()
    ARRAY = enum.auto()


class Place(enum.Enum):
    CPU = enum.auto()
    CUDA = enum.auto()
    WORKER = enum.auto()
    """The device that Ray gives to the worker."""


@dataclass(eq=False, slots=True, repr=False)
class Device(Value):
    """On a tensor or module, `site` is the call that first put it there."""

    place: Place
    index: int | None = None
    certain: bool = True
    """False for `"cuda" if torch.cuda.is_available() else "cpu"` and the like."""
    by_driver: bool = False


@dataclass(eq=False, slots=True, repr=False)
class Unknown(Value):
    """A value that is not known itself, though where it came from may be."""

    how: How | None = None
    inputs: tuple[Value, ...] = ()
    kind: Kind = Kind.ANY
    default: Const | None = None
    """What it is unless a command line or the environment overrides it."""
    device: Device | None = None
    is_scalar: bool | None = None
    """Whether a tensor or array has no dimensions, if that is known."""
    condition: Formula | None = None
    """Its truth, for the result of comparing tensors."""
    name: str = ""
    """The symbol, or the name of the function or attribute, that goes with `how`."""
    serial: int = field(default_factory=next_serial)
    changes: Holder | None = None
    """Holds its successor, once a tensor has been changed in place."""

    def is_from(self, how: How, *names: str) -> bool:
        return self.how is how and self.name in names


@dataclass(eq=False, slots=True, repr=False)
class Text(Value):
    """A string or path, as the pieces that were joined to make it."""

    parts: tuple[Value, ...]
    is_path: bool = False


@dataclass(eq=False, slots=True, repr=False)
class Choice(Value):
    """One of several values, each with the condition under which it is the one."""

    options: tuple[tuple[Formula, Value], ...]


@dataclass(eq=False, slots=True, repr=False)
class Api(Value):
    """A module, class or function from outside the project. `type_name` is its usual name."""

    written: str


@dataclass(eq=False, slots=True, kw_only=True, repr=False)
class Holder(Value):
    """Something that can be changed in place."""

    slots: dict[Hashable, Value] = field(default_factory=dict)
    birth: Formula = TRUE
    """The condition under which it was made."""
    serial: int = field(default_factory=next_serial)


@dataclass(eq=False, slots=True, kw_only=True, repr=False)
class Dict(Holder):
    entries: dict[Hashable, Site] = field(default_factory=dict)
    """The element, keyword argument or subscript that last set each key."""
    origin: Span | None = None
    """Where it begins in a config file."""
    has_attributes: bool = False
    """Whether its keys can be read and set as attributes too."""

    @property
    def is_known_by_default(self) -> bool:
        """Whether it has no other keys, unless it is overridden at run time."""
        return REST not in self.slots or is_other_settings(self.slots[REST])

    @property
    def is_fully_known(self) -> bool:
        return REST not in self.slots


@dataclass(eq=False, slots=True, kw_only=True, repr=False)
class Seq(Holder):
    """A list, tuple, set or generator, as `type_name` says. Its slots count from 0."""

    stated: tuple[Value, ...] = ()
    """The items that a config file lists, in order, until one is moved or taken out."""

    @property
    def default_items(self) -> tuple[Value, ...]:
        """Those, if nothing has been added since."""
        return self.stated if {*options_of(self.slots.get(REST))} == {*self.stated} else ()


@dataclass(eq=False, slots=True, kw_only=True, repr=False)
class Obj(Holder):
    """An instance of a project's class (`cls`), or of an outside one."""

    cls: Class | None = None
    is_module: bool = False


@dataclass(eq=False, slots=True, kw_only=True, repr=False)
class Scope(Holder):
    file: ParsedFile
    parent: Scope | None = None
    is_class: bool = False
    outer_names: dict[str, Scope] = field(default_factory=dict)
    """Where the names declared `global` or `nonlocal` live."""

    @property
    def globals(self) -> Scope:
        scope = self
        while scope.parent is not None:
            scope = scope.parent
        return scope


@dataclass(eq=False, slots=True, repr=False)
class Module(Value):
    """A module of the project, which is run when something is first read from it."""

    location: ModuleLocation


@dataclass(eq=False, slots=True, repr=False)
class Imported(Value):
    """What `from module import name` binds, until the name is first used."""

    module: Module
    name: str


class Binding(enum.Enum):
    METHOD = enum.auto()
    STATIC = enum.auto()
    CLASS = enum.auto()
    PROPERTY = enum.auto()


@dataclass(eq=False, slots=True, repr=False)
class Function(Value):
    node: cst.FunctionDef | cst.Lambda
    scope: Scope
    defaults: dict[str, Value]
    owner: Class | None = None
    binding: Binding = Binding.METHOD
    setter: Function | None = None
    """For a property."""
    is_context_manager: bool = False
    rank_zero_only: Site | None = None
    """The decorator that makes the other ranks skip it."""
    managers: tuple[Value, ...] = ()
    """The context managers that decorate it."""
    is_command: bool = False
    """True if a command line supplies its arguments."""
    is_scripted: bool = False
    """True for what `torch.jit.script` has made of it."""

    @property
    def name(self) -> str:
        return self.node.name.value if isinstance(self.node, cst.FunctionDef) else "<lambda>"

    @property
    def qualified_name(self) -> str:
        return f"{self.owner.node.name.value}.{self.name}" if self.owner else self.name


@dataclass(eq=False, slots=True, repr=False)
class Partial(Value):
    """A callable with some arguments filled in: a bound method, or `functools.partial`."""

    callee: Value
    positional: tuple[Value, ...] = ()
    keywords: dict[str, Value] = field(default_factory=dict)
    more_keywords: Value | None = None


@dataclass(eq=False, slots=True, kw_only=True, repr=False)
class Class(Holder):
    node: cst.ClassDef
    scope: Scope
    bases: list[Value]
    lineage: list[Class] = field(default_factory=list)
    """Itself and its project ancestors, in the order in which attributes are looked up."""
    outside_bases: list[str] = field(default_factory=list)
    """The usual names of its other ancestors; "" for one that is not known."""
    fields: dict[str, Value] = field(default_factory=dict)
    """Its own annotated names, each with its default or MISSING."""
    record: str = ""
    """What generates its `__init__` from the fields: "dataclass", "attrs", "pydantic", "tuple"."""
    options: dict[str, Value] = field(default_factory=dict)
    """The keywords given to its dataclass decorator or class statement."""


def options_of(value: Value | None) -> list[Value]:
    """Each thing that the value may be."""
    if type(value) is Choice:
        return [option for _, option in value.options if option is not MISSING]
    return [] if value is None or value is MISSING else [value]


def fixed(value: Value | None, otherwise: Any = None) -> Any:
    """The Python value of a constant."""
    return value.value if type(value) is Const else otherwise


def default_of(value: Value | None) -> Const | None:
    """The constant that the value is, or is unless overridden."""
    if type(value) is Const:
        return value
    return value.default if type(value) is Unknown else None


def is_other_settings(value: Value | None) -> bool:
    return type(value) is Unknown and value.how is How.OTHER_SETTINGS


def overridable(default: Value | None, given: Value | None = None) -> Value:
    """A parameter that may or may not be given: its default is no more than that."""
    if type(default) is Unknown and default.default is not None:
        return default
    if type(default) is Dict and default.origin is not None:
        return default
    if type(default) is Text and default.is_path and list(map(type, default.parts)) == [Const]:
        return replace(default, parts=(overridable(default.parts[0], given),), term=next_serial())
    variance = given.variance if given is not None else 0
    if type(default) is Const:
        how = How.SETTING if is_other_settings(given) else None
        return Unknown(how, default=default, site=default.site, variance=variance)
    return Unknown(inputs=(given,) if given else (), variance=variance)


def is_none(value: Value | None) -> bool:
    """Whether an argument is absent or None."""
    return value is None or (type(value) is Const and value.value is None)


def made_by(value: Value | None, *names: str) -> Call | None:
    """The call that made the value, if it is a call of one of these."""
    call = value.made_by if value is not None else None
    return call if call is not None and call.name in names else None


def exact_items(value: Value | None) -> Sequence[Value] | None:
    """The items of a list or tuple whose length is known."""
    if type(value) is not Seq or REST in value.slots:
        return None
    items = list(value.slots.values())
    return None if any(map(may_be_missing, items)) else items


def may_be_missing(value: Value) -> bool:
    if type(value) is Choice:
        return any(option is MISSING for _, option in value.options)
    return value is MISSING


def identity(value: Value) -> Hashable:
    """Equal for two values that can stand for one another."""
    if isinstance(value, Holder | Function | Class):
        return value
    return value.term


def content_term(value: Value) -> int:
    """A term that changes when a list or dict does."""
    if type(value) is Seq or type(value) is Dict:
        return hash(tuple((key, item.term) for key, item in value.slots.items()))
    return value.term


def kind_of(value: Value) -> Kind:
    if type(value) is Unknown:
        return value.kind
    if type(value) is Const and isinstance(value.value, int | float):
        return Kind.NUMBER
    is_text = value.type_name == "str" or (type(value) is Const and type(value.value) is str)
    return Kind.TEXT if is_text else Kind.ANY


def refilled(value: Unknown, term: int, variance: Variance) -> Unknown:
    """What a tensor is once other numbers have been put in it."""
    return replace(
        value,
        term=term,
        variance=variance,
        condition=None,
        default=None,
        serial=next_serial(),
        changes=None,
    )


def is_own_code(value: Value) -> bool:
    """Whether it is a function or class of the project's, or an instance of such a class."""
    return isinstance(value, Function | Partial | Class) or (type(value) is Obj and bool(value.cls))
