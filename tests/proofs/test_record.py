"""Without Ray: what the docs say was proved is what would be run today."""

import pytest

from proofs.harness.cases import in_running_order, proved_rules
from proofs.harness.linting import lint
from proofs.harness.publishing import generated_files
from proofs.harness.records import entry_for, recorded, recorded_as
from raylint.rules.catalog import catalog
from raylint.rules.proof_record import proof_summary

CASES = in_running_order(proved_rules())
CLAIMS_ABOUT_RAY = [code for code in catalog() if not code.startswith("RAY0")]


@pytest.mark.parametrize("rule", CLAIMS_ABOUT_RAY)
def test_rule_has_a_proof_that_needs_no_gpu(rule):
    assert any(case.rule == rule and not case.proof.gpus for case in CASES)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_script_and_its_repair_are_the_recorded_ones(case):
    entry = entry_for(case, lint(case))
    if "checks" not in recorded_as(case):  # Recorded before predicates were.
        del entry["checks"]
    if recorded(case) or not case.proof.gpus:
        assert recorded_as(case) == entry, f"run `make proofs RULE={case.rule}`"


def test_generated_files_follow_the_records():
    for path, text in generated_files().items():
        assert path.read_text() == text, "run `make proof-docs`"


def test_package_ships_each_summary():
    assert "Some workers returned results" in " ".join(proof_summary("RAY301").split())
    assert proof_summary("RAY001") is None
