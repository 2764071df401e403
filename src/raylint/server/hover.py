"""A rule's page, on its finding or on its code in a comment."""

from __future__ import annotations

import re
from collections.abc import Iterable

from lsprotocol import types

from raylint.output.rules import page_of
from raylint.rules.catalog import catalog

_CODE = re.compile(r"\bRAY\d{3}\b")


def hover_at(
    text: str, offset: int, position: types.Position, shown: Iterable[types.Diagnostic]
) -> types.Hover | None:
    written = [m[0] for m in _CODE.finditer(text) if m.start() <= offset <= m.end()]
    found = [str(each.code) for each in shown if each.range.start <= position <= each.range.end]
    codes = [code for code in dict.fromkeys(written or found) if code in catalog()]
    pages = "\n---\n\n".join(page_of(catalog()[code]) for code in codes)
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, pages)) if pages else None
