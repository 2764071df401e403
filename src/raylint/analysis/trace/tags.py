"""The names that the analysis gives to its notes on an object, and to a value's origin."""

from __future__ import annotations

import enum


class Slot(enum.Enum):
    """The keys of the analysis's own notes on a holder. No key of the user's equals one."""

    REST = enum.auto()
    """All the entries of a dict or list whose keys are not known."""
    DEVICE = enum.auto()
    """Where a module was moved."""
    WRAPPED = enum.auto()
    """The model inside a wrapper."""
    PARTS = enum.auto()
    """The layers and tensors that an outside module was built from."""
    ORIGINAL = enum.auto()
    """What a prepared loader, or its new sampler, replaces."""
    SHUFFLE = enum.auto()
    """What a loader was told about shuffling, on the sampler that it makes for itself."""
    BATCH_DEVICE = enum.auto()
    SOURCE = enum.auto()
    """The shard that batches come from."""
    IS_SPLIT = enum.auto()
    """Set on a shard that holds only this rank's rows."""
    VIEW = enum.auto()
    """What `enumerate` or the like passes over."""
    STARTED = enum.auto()
    """The items of an iterator whose pass has begun."""
    UNEVEN = enum.auto()
    """What makes an iterable's length differ between ranks."""
    FOLDER = enum.auto()
    """The local folder of a checkpoint."""
    ENTERED = enum.auto()
    """The `ExitStack` that a context manager was entered on."""
    ENTERED_HERE = enum.auto()
    """The context managers on an `ExitStack`."""
    BUFFERS = enum.auto()
    """Set on a module that has a buffer of its own."""
    SHARDING = enum.auto()
    """The call of `fully_shard` that a module was given to, as what that call gave."""
    IS_GATHERED = enum.auto()
    """Whether a sharded model's own parameters are whole, as its forward pass leaves them."""
    LOGGED = enum.auto()
    """What a framework's trainer has been given to log."""
    SEED = enum.auto()
    """What the worker's global generators were last seeded with."""
    SYNCS_BUFFERS = enum.auto()
    """Whether the next forward pass of a DDP wrapper broadcasts its buffers."""
    CLOSED = enum.auto()
    """Set on a context manager once its block has ended."""
    OPTIONS = enum.auto()
    """What an argument parser has been given."""
    CALLBACKS = enum.auto()
    """Those of a framework's trainer."""
    SUCCESSOR = enum.auto()
    """What a tensor has been changed into, in place."""
    MEETING = enum.auto()
    """The last collective that the ranks made."""

    # Enum's own is written in Python, and these are looked up all the time.
    __hash__ = object.__hash__


class How(enum.Enum):
    """The operation that gave an unknown value. For the first four, its `name` says which."""

    OPERATOR = enum.auto()
    """`+`, `<` or the like."""
    FUNCTION = enum.auto()
    """A pure function that would have been folded, had its arguments been known."""
    ATTRIBUTE = enum.auto()
    PROPERTY = enum.auto()
    """A known attribute or method of a tensor or device, such as its `shape`."""
    SUBSCRIPT = enum.auto()
    SLICE = enum.auto()
    INDICES = enum.auto()
    """The `a, b` of `x[a, b]`."""
    CALL = enum.auto()
    FORWARD = enum.auto()
    BATCH = enum.auto()
    ITEM = enum.auto()
    """Of a pass over an iterable."""
    INDEX = enum.auto()
    """The count that `enumerate` gives."""
    KEY = enum.auto()
    ENTRIES = enum.auto()
    UNPACKED = enum.auto()
    """What a `**` of unknown keys adds."""
    FORMAT = enum.auto()
    LENGTH = enum.auto()
    MERGED = enum.auto()
    """One of the options of its input; which one has been forgotten."""
    SHARED = enum.auto()
    """A collective gave it to every rank."""
    WORKING_DIRECTORY = enum.auto()
    """The piece that `abspath` puts before a relative path."""
    SETTING = enum.auto()
    """An option, a variable, a field of a settings class, or an entry of a config file."""
    ARGUMENT = enum.auto()
    """A setting that a manifest gives to the script."""
    INTERPOLATION = enum.auto()
    """An entry of a config file that refers to others. Its `name` is as it is written."""
    OTHER_SETTINGS = enum.auto()
    """The keys that a config lacks, unless it is overridden at run time."""

    __hash__ = object.__hash__
