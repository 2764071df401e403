"""`--explain` and `--list-rules`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

from raylint.output import markdown
from raylint.output.concise import colour_of
from raylint.output.terminal import BOLD, Terminal
from raylint.rules.catalog import OFF_BY_DEFAULT, RuleInfo, catalog
from raylint.rules.proof_record import proof_summary

_NARROWEST_SUMMARY = 40


def page_of(rule: RuleInfo) -> str:
    """The rule's page and what has been shown of it on real Ray, in Markdown."""
    page = f"# {rule.code} {rule.name}\n\n{rule.page}\n"
    proof = proof_summary(rule.code)
    return f"{page}\n## Proof\n\n{proof.strip()}\n" if proof else page


def has_fix(rule: RuleInfo) -> bool:
    return re.search(r"^## Fix\n\n(?!None|There is none)", rule.page, re.MULTILINE) is not None


def explanation(rule: RuleInfo, terminal: Terminal) -> str:
    """Rendered for a terminal; a pipe gets the Markdown."""
    is_for_people = terminal.has_colour or terminal.width is not None
    return markdown.render(page_of(rule), terminal) if is_for_people else page_of(rule)


def listing(terminal: Terminal) -> str:
    width = max(len(rule.name) for rule in catalog().values())
    indent = len("RAY000") + width + 4
    is_narrow = terminal.width is not None and terminal.width < indent + _NARROWEST_SUMMARY
    lines = []
    for rule in catalog().values():
        head = f"{terminal.paint(rule.code, BOLD, colour_of(rule.code))}  {rule.name:<{width}}  "
        note = " (off by default)" if rule.code in OFF_BY_DEFAULT else ""
        summary = markdown.inline(rule.summary + note, terminal)
        if is_narrow:
            lines += [head.rstrip(), *terminal.wrap(summary, "    ", "    ")]
        else:
            lines += terminal.wrap(summary, head, " " * indent)
    return "".join(f"{line}\n" for line in lines)


def as_json(rules: Iterable[RuleInfo] | RuleInfo) -> str:
    def described(rule: RuleInfo) -> dict[str, object]:
        return {
            "code": rule.code,
            "name": rule.name,
            "summary": rule.summary,
            "on_by_default": rule.code not in OFF_BY_DEFAULT,
            "has_fix": has_fix(rule),
            "explanation": page_of(rule),
        }

    data = described(rules) if isinstance(rules, RuleInfo) else list(map(described, rules))
    return json.dumps(data, indent=2) + "\n"
