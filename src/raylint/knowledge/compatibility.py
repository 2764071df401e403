"""Versions of packages that do not work together."""

from __future__ import annotations

from typing import NamedTuple

from raylint.knowledge.versions import Version


class Versions(NamedTuple):
    """A package's versions from `first` up to, but without, `end`."""

    package: str
    first: Version
    end: Version | None = None

    def holds(self, version: Version) -> bool:
        return self.first <= version and (self.end is None or version < self.end)


PYDANTIC_1 = Versions("pydantic", (0, 0, 0), (2, 0, 0))
RAY_SAVING_WITH_PYDANTIC_2 = Versions("ray", (2, 41, 0), (2, 51, 0))
"""Train V2 calls `model_dump_json` when it records a checkpoint."""
RAY_IMPORTING_PYDANTIC_2 = Versions("ray", (2, 56, 0))

STRICT_DATACLASS_PYTHON = Versions("python", (3, 11, 0))
"""Refuses every unhashable dataclass default, where older ones refuse lists, dicts and sets."""
LENIENT_DATACLASS_PYTHON = Versions("python", (0, 0, 0), (3, 11, 0))
RAY_WITH_MUTABLE_DEFAULTS = Versions("ray", (2, 3, 0), (2, 5, 0))
TORCH_WITH_MUTABLE_DEFAULTS = Versions("torch", (1, 13, 0), (2, 0, 0))

TORCHDATA_WITHOUT_DATAPIPES = Versions("torchdata", (0, 10, 0))
DATAPIPES = "torchdata.datapipes"

FIRST_RAY_FOR_PYTHON = (
    ((3, 11, 0), (2, 5)),
    ((3, 12, 0), (2, 31)),
    ((3, 13, 0), (2, 45)),
    ((3, 14, 0), (2, 55)),
)
"""Each Python, with the first Ray that has a wheel for it and can be imported on it."""

_NEEDED_BEFORE = {
    (2, 23): ("setuptools<70", "numpy<2", "pandas<2.2", "pyarrow<15"),
    # A dict checkpoint is read with `torch.load`, which later refuses it.
    (2, 7): ("torch<2.6 if used",),
}


def needs_of(ray: Version) -> list[str]:
    """What else must be held back for an old Ray to run, since its own metadata does not say."""
    return [need for end, needs in _NEEDED_BEFORE.items() if ray < end for need in needs]


def last_python_for(ray: Version) -> str | None:
    too_new = (python for python, first in FIRST_RAY_FOR_PYTHON if ray < first)
    return next((f"{major}.{minor - 1}" for major, minor, _ in too_new), None)
