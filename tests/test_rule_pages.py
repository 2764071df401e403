"""The examples on each rule's page are true.

A page's `python` block is a script, and a `requirements` block beside it gives its pins.
"""

import re

import pytest
from fixture_cases import check

from raylint.rules.catalog import catalog

RULES = [rule for rule in catalog().values() if not rule.code.startswith("RAY0")]


def example_findings(rule, heading, folder):
    section = re.search(rf"^## {heading}\n(.*?)(?=^## |\Z)", rule.page, re.DOTALL | re.MULTILINE)
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", section[1], re.DOTALL))
    (folder / "pyproject.toml").touch()
    (folder / "requirements.txt").write_text(blocks.get("requirements", "ray==2.61.0\n"))
    (folder / "example.py").write_text(blocks["python"])
    return {finding.code for finding in check(folder, "ALL")}


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.code)
def test_bad_example_has_this_finding_and_no_other(rule, tmp_path):
    assert example_findings(rule, "Bad", tmp_path) == {rule.code}


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.code)
def test_good_example_is_clean(rule, tmp_path):
    assert example_findings(rule, "Good", tmp_path) == set()
