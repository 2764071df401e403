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
RAY_WITH_MUTABLE_DEFAULTS = Versions("ray", (2, 3, 0), (2, 5, 0))
TORCH_WITH_MUTABLE_DEFAULTS = Versions("torch", (1, 13, 0), (2, 0, 0))

TORCHDATA_WITHOUT_DATAPIPES = Versions("torchdata", (0, 10, 0))
DATAPIPES = "torchdata.datapipes"
