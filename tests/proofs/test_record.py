"""Without Ray: what the docs say was proved is what would be run today."""

import pytest

from proofs.harness import NEWEST, Error
from proofs.harness.cases import gpu_cases, in_running_order, proved_rules
from proofs.harness.linting import lint
from proofs.harness.publishing import generated_files
from proofs.harness.records import entry_for, recorded, recorded_as
from raylint.rules.catalog import RUNS_TO_THE_END, catalog, runs_to_the_end
from raylint.rules.proof_record import proof_summary

CASES = in_running_order(proved_rules())
CLAIMS_ABOUT_RAY = [code for code in catalog() if not code.startswith("RAY0")]
_LINTED = {}


def linted(case):
    if str(case) not in _LINTED:
        _LINTED[str(case)] = lint(case)
    return _LINTED[str(case)]


@pytest.mark.parametrize("rule", CLAIMS_ABOUT_RAY)
def test_rule_has_a_proof_that_needs_no_gpu(rule):
    assert any(case.rule == rule and not case.proof.gpus for case in CASES)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_script_and_its_repair_are_the_recorded_ones(case):
    entry = entry_for(case, linted(case))
    if recorded(case) or not case.proof.gpus:
        assert recorded_as(case) == entry, f"run `make proofs RULE={case.rule}`"


@pytest.mark.parametrize("case", [case for case in CASES if case.rule in RUNS_TO_THE_END], ids=str)
def test_finding_is_said_to_run_to_the_end_only_if_its_script_does(case):
    ends = all(runs_to_the_end(case.rule, message) for message in linted(case).messages)
    assert ends != isinstance(case.proof.symptom, Error)


def test_every_rule_with_a_stand_in_for_a_gpu_has_a_gpu_case():
    faked = {
        case.rule for case in CASES if case.proof.stand_in and case.proof.stand_in.replaces_gpu
    }
    assert faked <= {case.rule for case in gpu_cases()}


def test_gpu_cases_need_only_what_the_kit_holds():
    for case in gpu_cases():
        assert case.environment.installation == NEWEST.installation
        assert not (case.proof.nodes or case.proof.stand_in)


def test_generated_files_follow_the_records():
    for path, text in generated_files().items():
        assert path.read_text() == text, "run `make proof-docs`"


def test_package_ships_each_summary():
    assert "Some workers returned results" in " ".join(proof_summary("RAY301").split())
    assert proof_summary("RAY001") is None
