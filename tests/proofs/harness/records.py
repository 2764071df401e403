"""Each rule's `record.json`: which cases have passed on Ray, as what text, and what was seen."""

import json
from typing import Any

from proofs.harness.cases import Case, cases_of
from proofs.harness.fingerprints import digest, digest_of_checks
from proofs.harness.linting import Linted
from proofs.harness.proving import patch_of

OBSERVATIONS = ("seen", "host")
"""What a run adds to an entry."""


def entry_for(case: Case, linted: Linted) -> dict[str, Any]:
    """All that decides what a run of the case shows."""
    proof = case.proof
    entry = {
        "symptom": proof.symptom.description,
        "script": digest(linted.flagged),
        "repaired": digest(linted.repaired),
        "checks": digest_of_checks(proof.symptom, proof.cured),
        "on_cuda": proof.on_cuda and digest_of_checks(proof.on_cuda),
        "patch": patch_of(case) and digest(patch_of(case)),
        "attempts": proof.attempts > 1 and proof.attempts,
        "variables": dict(proof.variables),
        "nodes": [[node.cpus, node.gpus] for node in proof.nodes],
        "repaired_on": proof.repaired_on and proof.repaired_on.name,
        "baseline": proof.baseline and [proof.baseline.on.name, *proof.baseline.same],
    }
    return {key: value for key, value in entry.items() if value}


def recorded(case: Case) -> dict[str, Any] | None:
    return _read(case).get(case.name)


def recorded_as(case: Case) -> dict[str, Any]:
    """What `entry_for` gave when the case passed."""
    return {key: value for key, value in (recorded(case) or {}).items() if key not in OBSERVATIONS}


def record(case: Case, entry: dict[str, Any] | None) -> None:
    """Sets or removes the case's entry, and drops those of cases that no longer exist."""
    entries = {**_read(case), case.name: entry}
    kept = {each.name: entries[each.name] for each in cases_of(case.rule) if entries.get(each.name)}
    (case.folder / "record.json").write_text(json.dumps(kept, indent=2) + "\n")


def _read(case: Case) -> dict[str, Any]:
    path = case.folder / "record.json"
    return json.loads(path.read_text()) if path.exists() else {}
