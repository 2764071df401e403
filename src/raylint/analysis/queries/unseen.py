"""What code that the trace does not show may have done."""

from __future__ import annotations

import re
from collections.abc import Iterable

from raylint.analysis.trace.gaps import Why
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.values import Value, options_of


def has_escaped(run: Run, values: Iterable[Value | None]) -> bool:
    """Whether code that the trace does not show may have done something to any of them."""
    options = (option for value in values for option in options_of(value))
    is_broken_off = any(gap.why is Why.TOO_DEEP for gap in run.gaps)
    return is_broken_off or not run.escaped.isdisjoint(options)


def may_hide(run: Run, pattern: str) -> bool:
    """Whether project code that was not followed may hold a name that the pattern is found in."""
    search = re.compile(pattern, re.IGNORECASE).search
    return run.unseen.is_open or any(map(search, run.unseen.words))
