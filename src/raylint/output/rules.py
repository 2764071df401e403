"""`--explain` and `--list-rules`."""

from __future__ import annotations

from raylint.rules.catalog import OFF_BY_DEFAULT, RuleInfo, catalog


def explanation(rule: RuleInfo) -> str:
    return f"# {rule.code} {rule.name}\n\n{rule.page}\n"


def listing() -> str:
    width = max(len(rule.name) for rule in catalog().values())
    return "".join(
        f"{rule.code}  {rule.name:<{width}}  {rule.summary}"
        f"{' (off by default)' if rule.code in OFF_BY_DEFAULT else ''}\n"
        for rule in catalog().values()
    )
