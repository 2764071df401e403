"""A static linter for Ray Train scripts. The names in `__all__` are its whole public interface."""

from typing import TYPE_CHECKING

from raylint.errors import RaylintError
from raylint.findings import Edit, Finding, Fix, Position, Related, Span
from raylint.version import __version__

__all__ = [
    "Edit",
    "Finding",
    "Fix",
    "FixedFiles",
    "FixedSource",
    "Position",
    "RaylintError",
    "Related",
    "Span",
    "__version__",
    "check",
    "check_source",
    "fix",
    "fix_source",
]

if TYPE_CHECKING:
    from raylint.api import FixedFiles, FixedSource, check, check_source, fix, fix_source
else:

    def __getattr__(name: str) -> object:
        """Imports the API on first use, so that the command does not pay for it."""
        if name not in __all__:
            raise AttributeError(f"module 'raylint' has no attribute {name!r}")
        from raylint import api

        return getattr(api, name)
