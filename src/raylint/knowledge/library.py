"""The record that says what raylint knows of one library."""

from __future__ import annotations

import enum
from collections import Counter
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

Names = frozenset[str]
"""Usual names: `ray.tune.Tuner().fit` is a method of what `ray.tune.Tuner` makes."""
_NO_NAMES: Names = frozenset()
_NO_ENTRIES: Mapping[str, Any] = MappingProxyType({})


def words(text: str) -> Names:
    return frozenset(text.split())


def in_order(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def under(prefix: str, members: str) -> Names:
    """The full names of members that are listed with spaces between them."""
    return frozenset(f"{prefix}.{member}" for member in members.split())


def members(owners: Iterable[str], names: str) -> Names:
    return frozenset(name for owner in owners for name in under(owner, names))


class Role(enum.Enum):
    """What a call that has no model is taken to do with its arguments."""

    READER = enum.auto()
    """It only reads them."""
    FRAMEWORK = enum.auto()
    """It may wrap a model, shard a loader, or call their methods."""
    HELPER = enum.auto()
    """It may keep or change them, but neither trains nor reports."""


class Parameter(NamedTuple):
    name: str
    position: int


class OwnLoop(NamedTuple):
    """The parameters by which a trainer that brings its own training loop is given user code."""

    function: str | None
    config: str


class Booster(NamedTuple):
    name: str
    keys: tuple[str, ...]
    """The parameters that can ask for a GPU. The first is the one to advise."""
    gpu: str
    """What to set that to."""


class Hooks(NamedTuple):
    """The methods that a framework's loop calls on the objects that it is handed, in order."""

    before: tuple[str, ...] = ()
    repeated: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    periodic: Names = _NO_NAMES
    """Those of the repeated ones that only some passes call."""
    given_a_batch: Names = _NO_NAMES
    callback_parameters: tuple[str, ...] = ()
    """What the first parameters of a callback's hooks are, whatever they are named."""


class Library(NamedTuple):
    packages: Mapping[str, Role] = _NO_ENTRIES
    aliases: Mapping[str, str] = _NO_ENTRIES
    """All that lies below each key is named as if it were imported from its value."""
    star_exports: Names = _NO_NAMES
    """Those of the names that `from module import *` binds which raylint has a use for."""

    # The words that make a file, or a function in it, worth analysing.
    trainers: Names = _NO_NAMES
    """The last names of Ray's trainers that take a train function."""
    launch_words: Names = _NO_NAMES
    """Code that leads to one of these, or to a trainer, is driver code."""
    report_words: Names = _NO_NAMES
    """Code that leads to one of these, and that no job reaches, is an unknown job's worker code."""
    local_words: Names = _NO_NAMES
    """A function that holds one of these is read for itself, whoever calls it."""

    # Where a worker learns its rank, and how many workers there are.
    rank_calls: Names = _NO_NAMES
    rank_attributes: Names = _NO_NAMES
    world_size_calls: Names = _NO_NAMES
    world_size_attributes: Names = _NO_NAMES
    is_first_calls: Names = _NO_NAMES
    is_first_attributes: Names = _NO_NAMES
    is_last_attributes: Names = _NO_NAMES
    rank_zero_decorators: Names = _NO_NAMES

    # What every rank must do, equally often and in the same order.
    barriers: Names = _NO_NAMES
    """All of these end in one call of the process group, so one answers another."""
    shared_results: Names = _NO_NAMES
    """These also give every rank the same result."""
    equalising_calls: Names = _NO_NAMES
    """Those among them that also leave that result in their first argument."""
    sync_calls: Names = _NO_NAMES
    """Any others."""
    sync_attributes: Names = _NO_NAMES

    unsynced_managers: Names = _NO_NAMES
    """The last names of the context managers within which a rank's passes need no answer."""

    seeders: Mapping[str, str] = _NO_ENTRIES
    """Each with the package whose global generator it sets, or `EVERY_GENERATOR`."""
    random_prefixes: Names = _NO_NAMES
    """How the names begin of the calls that draw from a generator that each worker seeds anew."""
    pure_prefixes: Names = _NO_NAMES
    """How the names begin of the calls whose result differs between ranks if an argument does."""
    impure_prefixes: Names = _NO_NAMES
    """The exceptions to those."""

    loops: Mapping[str, Hooks] = _NO_ENTRIES
    """The calls that run a whole training or evaluation."""
    callback_hooks: Names = _NO_NAMES
    """What it calls on the objects in `callbacks=`, besides the methods that start with `on_`."""
    report_callbacks: Mapping[str, str] = _NO_ENTRIES
    """Ray's callbacks for it that report a checkpoint, each with the hook in which it does."""
    checkpoint_files: Mapping[str, str] = _NO_ENTRIES
    """Train's and Tune's callbacks, as they are imported, each with what it calls its file."""
    resuming_parameters: Mapping[str, Parameter] = _NO_ENTRIES
    """Calls that go on from a checkpoint if they are given one."""
    loss_functions: Names = _NO_NAMES
    """Those that measure an error, but for the ones whose names end in `_loss`."""

    module_classes: Names = _NO_NAMES
    """Patterns for the names of subclasses of `torch.nn.Module`, as regular expressions."""
    model_makers: Names = _NO_NAMES
    """Patterns for the other calls that give a module."""
    record_decorators: Mapping[str, str] = _NO_ENTRIES
    """Each with the kind of class, with a generated `__init__`, that it makes."""
    record_bases: Mapping[str, str] = _NO_ENTRIES
    field_specifiers: Names = _NO_NAMES
    command_decorators: Names = _NO_NAMES
    """A command line supplies the arguments of a function that has one of these."""
    attribute_types: Mapping[str, str] = _NO_ENTRIES
    """Attributes that hold another known object, each with that object's type name."""
    gives_first_argument: Names = _NO_NAMES
    """Calls whose result behaves like their first argument, as far as the rules care."""
    dicts_of_tensors: Names = _NO_NAMES
    leaving_dicts_alone: Names = _NO_NAMES
    """A framework's calls that only read the dicts of parameters that they are given."""

    holding_prefixes: Names = _NO_NAMES
    """How the names begin of the classes whose instances are pickled with their arguments."""
    plainly_pickled_prefixes: Names = _NO_NAMES
    """How the names begin of the bases that keep their subclasses' attributes in a pickle."""
    multi_gpu_calls: Names = _NO_NAMES
    """A worker that makes one of these may be using all of its GPUs."""
    single_gpu_calls: Names = _NO_NAMES
    """These keep the training on the first of a worker's GPUs."""
    gpu_keywords: Mapping[str, str] = _NO_ENTRIES
    """Calls that demand a GPU when the keyword is "gpu" or "cuda"."""
    file_writers: Mapping[str, Parameter] = _NO_ENTRIES
    """Calls that write a file on whichever rank makes them, with the parameter that names it."""
    file_readers: Mapping[str, Parameter] = _NO_ENTRIES
    """Calls that need a file or folder to be there, with the parameter that names it."""
    hub_readers: Mapping[str, Parameter] = _NO_ENTRIES
    """By last name: calls that take a local folder, or else a hub's name such as `org/model`."""
    variable_readers: Mapping[str, str] = _NO_ENTRIES
    """Environment variables that it reads, each with a pattern for the calls that do."""
    command_line_parsers: Mapping[str, Parameter] = _NO_ENTRIES
    """Calls that parse `sys.argv`, unless the parameter gives them a list."""
    gpu_sharing_trainers: Names = _NO_NAMES
    """Ray's trainers whose workers on one node all see each other's GPUs."""
    cpu_defaults: Mapping[str, Booster] = _NO_ENTRIES
    """Calls that train on the CPU unless their `params` ask for a GPU."""
    legacy_trainers: Names = _NO_NAMES
    """Glob patterns for the trainers that Ray once had for it."""
    own_loop_trainers: Mapping[str, OwnLoop] = _NO_ENTRIES
    """Those of them that are jobs although they take no train function."""
    needing_a_worker: Names = _NO_NAMES
    """The calls of Ray's bridge to it that ask for the worker's context."""


EVERY_GENERATOR = "*"


def merged(libraries: Iterable[Library]) -> Library:
    """One record with all that the others hold. A name that two of them list is an error."""
    tables: dict[str, Any] = {}
    for name, *parts in zip(Library._fields, *libraries, strict=True):
        counts = Counter(key for part in parts for key in part)
        if twice := sorted(key for key, count in counts.items() if count > 1):
            raise ValueError(f"`{twice[0]}` is in the {name} of two libraries")
        if isinstance(Library._field_defaults[name], frozenset):
            tables[name] = frozenset(counts)
        else:
            tables[name] = {key: value for part in parts for key, value in part.items()}
    return Library(**tables)
