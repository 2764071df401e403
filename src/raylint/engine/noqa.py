"""What `--add-noqa` makes of files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from raylint.engine.checker import Checker
from raylint.engine.repair import Change
from raylint.findings import Finding
from raylint.source.silencing import silencing_edits

# A file that cannot be read can take no comment, and an unused comment should go.
NEVER_SILENCED = frozenset({"RAY001", "RAY002"})


def noqa_changes(
    checker: Checker, files: Sequence[str], findings: Iterable[Finding]
) -> dict[str, Change]:
    """Each change's `fixes` is its number of comments. Only the named files are changed."""
    by_file = defaultdict(list)
    for finding in findings:
        if finding.code not in NEVER_SILENCED:
            by_file[finding.span.path].append(finding)
    changes = {}
    for path in sorted(by_file.keys() & set(files)):
        if (document := checker.document(path)) is None:
            continue
        if (before := checker.read_as_checked(path)) != document.data:
            changes[path] = Change(before, document.data, 0)  # The write will say what happened.
        elif edits := silencing_edits(document, by_file[path], as_noqa=True):
            changes[path] = Change(before, document.edited(edits), len(edits))
    return changes
