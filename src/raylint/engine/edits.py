"""Which edits can be made together."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise

from raylint.findings import Edit


def overlap(edits: Iterable[Edit]) -> bool:
    """Equal edits count as one. Two insertions at one place overlap, as their order is unknown."""
    spans = sorted((e.span.cell or 0, e.span.start, e.span.end) for e in set(edits))
    return any(
        cell == next_cell and (next_start < end or start == end == next_start == next_end)
        for (cell, start, end), (next_cell, next_start, next_end) in pairwise(spans)
    )
