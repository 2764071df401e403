"""What code that the trace does not show may have done."""

from __future__ import annotations

from collections.abc import Iterable

from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.values import Value, options_of


def has_escaped(run: Run, values: Iterable[Value | None]) -> bool:
    """Whether code that the trace does not show may have done something to any of them."""
    options = (option for value in values for option in options_of(value))
    return run.is_cut_short or not run.escaped.isdisjoint(options)
