"""The rules, found by their file names so that listing them imports none: `ray301_some_name.py`."""

from __future__ import annotations

import os
import re
from functools import cache
from typing import NamedTuple

from raylint.errors import RaylintError, did_you_mean

NOT_CHECKED = "RAY003"
UNPINNED = "RAY703"
REFUSED_BY_RAY = frozenset({"RAY601", "RAY602", "RAY603", "RAY604", "RAY605", "RAY606"})
"""A release accepts a script if these rules find nothing in it there."""
LOST_METRICS = "RAY505"
STRICTER_IN_NEW_RAY = frozenset(
    {"RAY503", "RAY504", LOST_METRICS, "RAY608", "RAY609", "RAY901", "RAY902"}
)
"""An older Ray let these pass, so a migration is not whole while one is left."""
OFF_BY_DEFAULT = frozenset({"RAY002", NOT_CHECKED, "RAY407", "RAY413", "RAY513"})

OUTRANKS = {
    "RAY104": ("RAY103",),
    "RAY203": ("RAY201", "RAY202", "RAY205"),
    "RAY207": ("RAY201",),
    "RAY301": ("RAY302", "RAY303"),
    "RAY302": ("RAY303",),
    "RAY601": ("RAY602", "RAY604", "RAY605"),
    "RAY602": ("RAY604",),
    "RAY603": ("RAY301", "RAY505", "RAY506", "RAY509"),
    "RAY509": ("RAY505",),
    "RAY901": ("RAY411",),
    "RAY609": ("RAY105", "RAY607"),
}
"""Where two rules describe one mistake, the first speaks, whatever is selected or suppressed."""

RUNS_TO_THE_END = frozenset(
    {"RAY002", "RAY107", "RAY111", "RAY201", "RAY207", "RAY401", "RAY402", "RAY403", "RAY405"}
    | {"RAY406", "RAY407", "RAY408", "RAY409", "RAY411", "RAY412", "RAY413", "RAY501", "RAY506"}
    | {"RAY508", "RAY510", "RAY513", "RAY603", "RAY607", "RAY610", "RAY805", "RAY903", NOT_CHECKED}
)
"""The rules whose hazard is mostly neither a crash nor a hang. A fix may uncover one."""

_SOMETIMES_FATAL = {
    "RAY201": "prepare_data_loader() crashes",
    "RAY207": "so the Trainer raises",
    "RAY506": "fails at the first result",
    "RAY508": "raises when it is called",
    "RAY610": "fails at the first result",
}
"""What the message says where one of those is a crash after all. The proofs hold it to that."""

_RULE_FILE = re.compile(r"(ray\d{3})_(\w+)\.py")


class RuleInfo(NamedTuple):
    code: str
    name: str
    module: str
    path: str

    @property
    def page(self) -> str:
        """The rule's documentation, in Markdown. Its first line is a summary."""
        import ast

        with open(self.path, encoding="utf-8") as file:
            return ast.get_docstring(ast.parse(file.read())) or ""

    @property
    def summary(self) -> str:
        return self.page.partition("\n")[0]


@cache
def catalog() -> dict[str, RuleInfo]:
    """By code, in order."""
    home = os.path.dirname(__file__)
    found = [
        RuleInfo(
            match[1].upper(),
            match[2].replace("_", "-"),
            f"raylint.rules.{family.name}.{name[:-3]}",
            os.path.join(family.path, name),
        )
        for family in list(os.scandir(home))
        if family.is_dir()
        for name in os.listdir(family.path)
        if (match := _RULE_FILE.fullmatch(name))
    ]
    return {rule.code: rule for rule in sorted(found)}


def rule_named(word: str) -> RuleInfo:
    """By its code or its name."""
    for rule in catalog().values():
        if word.upper() == rule.code or word == rule.name:
            return rule
    raise unknown_rule(word)


def unknown_rule(word: str) -> RaylintError:
    choices = [each for rule in catalog().values() for each in (rule.code, rule.name)]
    return RaylintError(f"unknown rule `{word}`{did_you_mean(word, choices)}")


def runs_to_the_end(code: str, message: str = "") -> bool:
    """Of a finding, or without a message, of its rule."""
    is_crash = code in _SOMETIMES_FATAL and _SOMETIMES_FATAL[code] in message
    return code in RUNS_TO_THE_END and not is_crash
