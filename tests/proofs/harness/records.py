"""Each rule's `record.json`: which cases have passed on Ray, and with exactly which text."""

import hashlib
import json
from typing import Any

from proofs.harness.cases import Case, cases_of
from proofs.harness.linting import Linted
from proofs.harness.proving import patch_of


def entry_for(case: Case, linted: Linted) -> dict[str, Any]:
    proof = case.proof
    entry = {
        "symptom": proof.symptom.description,
        "script": _digest(linted.flagged),
        "repaired": _digest(linted.repaired),
        "patch": patch_of(case) and _digest(patch_of(case)),
        "variables": dict(proof.variables),
        "nodes": [[node.cpus, node.gpus] for node in proof.nodes],
        "repaired_on": proof.repaired_on and proof.repaired_on.name,
        "baseline": proof.baseline and [proof.baseline.on.name, *proof.baseline.same],
    }
    return {key: value for key, value in entry.items() if value}


def recorded(case: Case) -> dict[str, Any] | None:
    return _read(case).get(case.name)


def record(case: Case, entry: dict[str, Any] | None) -> None:
    """Sets or removes the case's entry, and drops those of cases that no longer exist."""
    entries = {**_read(case), case.name: entry}
    kept = {each.name: entries[each.name] for each in cases_of(case.rule) if entries.get(each.name)}
    (case.folder / "record.json").write_text(json.dumps(kept, indent=2) + "\n")


def _read(case: Case) -> dict[str, Any]:
    path = case.folder / "record.json"
    return json.loads(path.read_text()) if path.exists() else {}


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]
