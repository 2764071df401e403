"""What lies around a job's own code: the modules that are imported, and how it is launched."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from raylint.analysis.trace.steps import Call, Frame
from raylint.analysis.trace.values import Scope
from raylint.source.parsing import Site


@dataclass(eq=False, repr=False)
class TopLevel:
    """What importing one of the project's modules does. No run has these steps."""

    frame: Frame
    calls: list[Call] = field(default_factory=list)
    """Those of outside code, also through the functions that it calls."""

    @property
    def scope(self) -> Scope:
        return self.frame.scope


@dataclass(eq=False, repr=False)
class Surroundings:
    imported_texts: Callable[[], Iterable[str]] = list
    """Gives the text of each module that is imported, whether or not it had to be run."""
    is_set_at_launch: Callable[[str], bool] = bool
    """Whether a manifest, shell script or Dockerfile of the repository names this variable."""
    mount_paths: Callable[[], list[str]] = list
    """Gives the folders at which the repository's YAML files mount volumes, on whatever cluster."""
    top_levels: dict[str, TopLevel] = field(default_factory=dict)
    """By path, for the modules that were run."""
    off_the_path: dict[str, Site] = field(default_factory=dict)
    """The modules and packages that only the driver's `sys.path` leads to, with what added it."""

    def imports_mention(self, pattern: str) -> bool:
        return any(re.search(pattern, text) for text in self.imported_texts())
