"""Which outside values are mutable, and what a dataclass does with one as a default."""

from __future__ import annotations

import enum

from raylint.knowledge.library import under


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
        under("builtins", "list dict set sorted dict.fromkeys")
        | under("str", "split rsplit splitlines")
        | under("collections", "OrderedDict defaultdict Counter"),
        Mutability.REJECTED,
    ),
    **dict.fromkeys(
        under("collections", "deque ChainMap UserDict UserList")
        | {"builtins.bytearray", "array.array", "types.SimpleNamespace", "argparse.Namespace"}
        | under("pandas", "DataFrame Series")
        | under("ray.train", f"{_CONFIGS} SyncConfig torch.TorchConfig")
        | under("ray.air", f"{_CONFIGS} DatasetConfig")
        | under("ray.tune", f"{_CONFIGS} TuneConfig SyncConfig"),
        Mutability.UNHASHABLE,
    ),
    "ray.train.DataConfig": Mutability.SHARED,
}
"""By the call that makes the value."""

NOUNS = {
    **dict.fromkeys(under("str", "split rsplit splitlines") | {"builtins.sorted"}, "list"),
    "builtins.dict.fromkeys": "dict",
}
"""What the result is called, where that is not the call's own last name."""

RANDOM_ARRAYS = under("numpy.random", "rand randn random random_sample permutation")
"""These give an array if they are given any argument, as does any other with `size=`."""

CONTAINER_BASES = frozenset(name for name, kind in RESULTS.items() if kind is Mutability.REJECTED)

CHANGING_METHODS = frozenset(
    {"append", "appendleft", "extend", "extendleft", "insert", "add", "update", "setdefault"}
    | {"pop", "popleft", "popitem", "remove", "discard", "clear", "sort", "reverse", "rotate"}
    | {"fill", "put", "resize"}
)
"""Those of containers and arrays that work in place."""
