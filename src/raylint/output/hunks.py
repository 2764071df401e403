"""A unified diff, in a time that grows with the changes and only linearly with the rest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher

_FIRST_WINDOW = 64
_LINES_THAT_REALIGN = 8


class _NearbyMatcher(SequenceMatcher[str]):
    """difflib is quadratic in lines that repeat, so it is shown only those near a change."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        old, new = self._old, self._new
        blocks: list[Match] = []
        here = there = 0
        while True:
            size, most = 0, min(len(old) - here, len(new) - there)
            while size < most and old[here + size] == new[there + size]:
                size += 1
            blocks += [Match(here, there, size)] if size else []
            if size == most:
                return [*blocks, Match(len(old), len(new), 0)]
            *short, (here, there, _) = self._until_aligned(here + size, there + size)
            blocks += short

    def _until_aligned(self, here: int, there: int) -> list[Match]:
        """The matches from a change on, up to the first long one or the end."""
        window = _FIRST_WINDOW
        while True:
            old, new = self._old[here : here + window], self._new[there : there + window]
            blocks = []
            for a, b, size in SequenceMatcher(None, old, new).get_matching_blocks():
                blocks.append(Match(here + a, there + b, size))
                if size >= _LINES_THAT_REALIGN:
                    return blocks
            if max(len(old), len(new)) < window:
                return blocks
            window *= 2


def hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """Each hunk's heading, with a line end, then its lines behind their signs."""
    for group in _NearbyMatcher(old, new).get_grouped_opcodes():
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
        yield f"@@ -{_rows(old_start, old_end)} +{_rows(new_start, new_end)} @@\n"
        for tag, old_start, old_end, new_start, new_end in group:
            sign = " " if tag == "equal" else "-"
            yield from (sign + line for line in old[old_start:old_end])
            if tag != "equal":
                yield from ("+" + line for line in new[new_start:new_end])


def _rows(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"
