"""Which outside values are mutable, and what a dataclass does with one as a default."""

from __future__ import annotations

import enum

from raylint.knowledge.names import under


class Mutability(enum.Enum):
    REJECTED = enum.auto()
    """A list, dict or set: defining the class raises on every Python."""
    UNHASHABLE = enum.auto()
    """Defining the class raises from Python 3.11; before, all instances share it."""
    SHARED = enum.auto()
    """Accepted, and shared by all instances."""


_CONFIGS = "ScalingConfig RunConfig CheckpointConfig FailureConfig"

RESULTS: dict[str, Mutability] = {
    **dict.fromkeys(
        under("builtins", "list dict set sorted")
        | under("collections", "OrderedDict defaultdict Counter"),
        Mutability.REJECTED,
    ),
    **dict.fromkeys(
        under("collections", "deque ChainMap UserDict UserList")
        | {"builtins.bytearray", "array.array", "types.SimpleNamespace", "argparse.Namespace"}
        | under("pandas", "DataFrame Series")
        | under("ray.train", f"{_CONFIGS} SyncConfig torch.TorchConfig")
        | under("ray.air", f"{_CONFIGS} DatasetConfig")
        | under("ray.tune", f"{_CONFIGS} TuneConfig SyncConfig")
        | under("numpy.random", "permutation"),
        Mutability.UNHASHABLE,
    ),
    "ray.train.DataConfig": Mutability.SHARED,
}
"""By the call that makes the value."""

CONTAINER_BASES = frozenset(name for name, kind in RESULTS.items() if kind is Mutability.REJECTED)
