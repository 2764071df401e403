"""The models of packages that have no file of their own."""

from __future__ import annotations

from raylint.analysis.libraries.python.iteration import view_of
from raylint.analysis.outside.registry import models

models("rich.progress.track")(view_of)
