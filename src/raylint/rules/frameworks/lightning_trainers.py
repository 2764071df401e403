"""How a Lightning `Trainer` is set up: its strategy, its environment, and its count of devices."""

from __future__ import annotations

import enum
from collections.abc import Iterator
from typing import NamedTuple

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.trace.defaults import is_stated
from raylint.analysis.trace.logic import Formula
from raylint.analysis.trace.members import class_member
from raylint.analysis.trace.provenance import inputs_of, reachable
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Arguments, Call
from raylint.analysis.trace.values import (
    NONE,
    Choice,
    Const,
    Obj,
    Seq,
    Value,
    default_of,
    exact_items,
    fixed,
    is_none,
    options_of,
)
from raylint.knowledge.libraries import deepspeed, lightning

CONSTRUCTORS = (lightning.TRAINER.removesuffix("()"), f"{lightning.TRAINER}.__init__")
AUTOMATIC = "auto"
_STRATEGIES = lightning.STRATEGIES | deepspeed.STRATEGIES
STRATEGY_NAMES = {word: plain for word, (plain, _) in _STRATEGIES.items()}
RAY_STRATEGIES = dict(_STRATEGIES.values())


class Strategy(enum.Enum):
    UNKNOWN = enum.auto()
    AUTOMATIC = enum.auto()
    SINGLE = enum.auto()
    PLAIN = enum.auto()
    """One of Lightning's own, which expects a process for each of its devices."""
    ADAPTED = enum.auto()
    """The project's subclass of such a one."""
    LAUNCHING = enum.auto()
    RAYS = enum.auto()


class Environment(enum.Enum):
    UNKNOWN = enum.auto()
    DEFAULT = enum.auto()
    OTHER = enum.auto()
    RAYS = enum.auto()


class Trainer(NamedTuple):
    """Ask about it with the objects as they were at its construction."""

    run: Run
    construction: Call

    @property
    def value(self) -> Value:
        return self.construction.receiver or self.construction.result

    def preparings(self) -> list[Call]:
        calls = self.run.calls(lightning.PREPARE_TRAINER)
        return [call for call in calls if self.value in options_of(call.args.first)]

    def loops(self) -> list[Call]:
        calls = self.run.calls(*lightning.LIBRARY.loops)
        return [call for call in calls if self.value in options_of(call.receiver)]

    def given(self, name: str, path: Formula) -> list[Value]:
        """What an argument can be on a path. One that is absent is None."""
        value = self.construction.args.get(name) or NONE
        found = [each for _, each in cases_of(self.run, value, path)]
        return found or [NONE]

    def strategy(self, path: Formula) -> Strategy:
        kinds = {_strategy(self.run, each) for each in self.given("strategy", path)}
        return kinds.pop() if len(kinds) == 1 else Strategy.UNKNOWN

    def environment(self, path: Formula) -> Environment:
        """The strategy's own comes before one among the plugins."""
        own = [_own_environment(self.run, each) for each in self.given("strategy", path)]
        given = [each for each in own if not is_none(each)] or self.given("plugins", path)
        kinds = {_environment(part) for each in given if each for part in listed(each)}
        ranked = (Environment.RAYS, Environment.UNKNOWN, Environment.OTHER)
        return next((kind for kind in ranked if kind in kinds), Environment.DEFAULT)

    def has_own_environment(self, path: Formula) -> bool:
        strategies = self.given("strategy", path)
        return any(not is_none(_own_environment(self.run, each)) for each in strategies)

    def number_of(self, name: str, path: Formula) -> int | str | None:
        """Of `devices` or `num_nodes`: a number, `AUTOMATIC`, or None if it is not known."""
        counts = {_count(each) for each in self.given(name, path)}
        return counts.pop() if len(counts) == 1 else None


def trainers(run: Run) -> Iterator[Trainer]:
    return (Trainer(run, call) for call in run.replay(run.calls(*CONSTRUCTORS)))


def listed(value: Value) -> list[Value]:
    """The value, or all that may be in it if it is a list."""
    parts = reachable([value], lambda v: inputs_of(v) if isinstance(v, Seq | Choice) else ())
    return [part for part in parts if not isinstance(part, Seq | Choice)]


def classes_of(value: Value) -> list[str]:
    """The outside classes that an object is known to be an instance of; "" for an unknown one."""
    if type(value) is not Obj:
        return [""]
    return value.cls.outside_bases if value.cls else [value.type_name.removesuffix("()")]


def stated(value: Value) -> Const | None:
    return default_of(value) if is_stated(value) else None


def _arguments_of(run: Run, instance: Value) -> Arguments | None:
    """What the library's own `__init__` gets."""
    if type(instance) is not Obj or instance.made_by is None:
        return None
    if instance.cls is None:
        return instance.made_by.args
    calls = (call for call in run.calls() if call.method == "__init__")
    return next((call.args for call in calls if call.receiver is instance), None)


def _strategy(run: Run, value: Value) -> Strategy:
    if (constant := stated(value)) is not None:
        name = str(constant.value or AUTOMATIC)
        if any(word in name for word in lightning.LAUNCHING_WORDS):
            return Strategy.LAUNCHING
        if name.partition("_")[0] in STRATEGY_NAMES:
            return Strategy.PLAIN
        return Strategy.AUTOMATIC if name == AUTOMATIC else Strategy.UNKNOWN
    classes, args = set(classes_of(value)), _arguments_of(run, value)
    if args is None or "" in classes:
        return Strategy.UNKNOWN
    is_rays = not classes.isdisjoint(RAY_STRATEGIES.values())
    if not is_rays and not classes <= {*RAY_STRATEGIES, lightning.SINGLE_DEVICE}:
        return Strategy.UNKNOWN
    if str(fixed(args.get("start_method"))).startswith(lightning.LAUNCHING_WORDS):
        return Strategy.LAUNCHING
    if is_rays:
        return Strategy.RAYS
    if type(value) is Obj and value.cls is not None:
        return Strategy.ADAPTED
    return Strategy.SINGLE if lightning.SINGLE_DEVICE in classes else Strategy.PLAIN


def _own_environment(run: Run, strategy: Value) -> Value | None:
    args = _arguments_of(run, strategy)
    if type(strategy) is not Obj or args is None:
        return None
    lineage = strategy.cls.lineage if strategy.cls is not None else []
    name = "cluster_environment"
    return strategy.slots.get(name) or class_member(lineage, name) or args.get(name, 2)


def _environment(plugin: Value) -> Environment:
    classes = classes_of(plugin)
    if type(plugin) is Const or classes == [lightning.DEFAULT_ENVIRONMENT]:
        is_subclass = type(plugin) is Obj and plugin.cls is not None
        return Environment.OTHER if is_subclass else Environment.DEFAULT
    if lightning.RAY_ENVIRONMENT in classes:
        return Environment.RAYS
    if not all(each.startswith(f"{lightning.PACKAGE}.") for each in classes):
        return Environment.UNKNOWN
    is_one = any(each.endswith("Environment") for each in classes)
    return Environment.OTHER if is_one else Environment.DEFAULT


def _count(value: Value) -> int | str | None:
    if (items := exact_items(value)) is not None:
        return len(items)
    if (constant := stated(value)) is None:
        return None
    given = constant.value
    if given in (None, AUTOMATIC, -1, "-1"):
        return AUTOMATIC
    if type(given) is str and "," in given:
        return len(given.strip(", ").split(","))
    return int(given) if str(given).isdecimal() and int(given) > 0 else None
