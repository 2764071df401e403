"""The little of a run's output that a record keeps: the lines on which its verdict rests."""

import re
from collections import Counter

from proofs.harness.symptoms import Outcome

WIDTH = 160
LINES = 8

_NOISE = [
    (r"\x1b\[[0-9;]*m", ""),
    (r"\(\w+ pid=\d+[^)]*\) ?", ""),
    (r"^(\[[^]]*\]:? ?)+", ""),
    (r"(?<![\w.:/])(/[\w.+=,@-]+){2,}/?", lambda path: f".../{_name_of(path[0])}"),
    (r"\d{4}-\d\d-\d\d[ _T]\d\d[:-]\d\d[:-]\d\d([.,_]\d+)?|\b\d{10}\.\d+", "<time>"),
    (r"\b\d{1,3}(\.\d{1,3}){3}(:\d+)?", "<address>"),
    (r"\b0x[0-9a-f]{6,}|\b(?<!\.)(?=\d*[a-f])[0-9a-f]{12,}\b", "<id>"),
    (r"\b(pid|port)([=: ]+)\d+", r"\1\2<n>"),
    (r"\s+", " "),
]


def excerpt(outcome: Outcome) -> list[str]:
    """What the predicates have read of it. Sorted, since workers print in any order."""
    counts = Counter(_shortened(scrubbed(line), text) for line, text in outcome.evidence.items())
    for label, printed in outcome.labels_read.items():
        counts.update(_shortened(scrubbed(f"{label}: {text}"), label) for text in printed)
    lines = [line + (f" ({n} times)" if n > 1 else "") for line, n in sorted(counts.items())]
    if len(lines) > LINES:
        lines[LINES - 1 :] = [f"and {len(lines) - LINES + 1} more lines"]
    return [f"exit status {outcome.status}", *lines]


def scrubbed(line: str) -> str:
    for pattern, replacement in _NOISE:
        line = re.sub(pattern, replacement, line)
    return line.strip()


def _name_of(path: str) -> str:
    """A file's name may be the point. A folder's is usually drawn at random."""
    name = path.rpartition("/")[2]
    return name if "." in name else ""


def _shortened(line: str, kept: str) -> str:
    if line.find(kept) + len(kept) > WIDTH:
        line = "..." + line[line.find(kept) :]
    return line if len(line) <= WIDTH else line[:WIDTH].rstrip() + "..."
