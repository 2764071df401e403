"""What has been shown of each rule on real Ray. `make proof-docs` generates the data."""

from __future__ import annotations

import json
import os
from functools import cache

SUMMARIES = os.path.join(os.path.dirname(__file__), "proof_record.json")


def proof_summary(code: str) -> str | None:
    """A Markdown list: each symptom, the Rays that showed it, and what stood in for a GPU."""
    return _summaries().get(code)


@cache
def _summaries() -> dict[str, str]:
    with open(SUMMARIES, encoding="utf-8") as file:
        summaries: dict[str, str] = json.load(file)
    return summaries
