"""The half of a proof that runs on Ray."""

from collections.abc import Callable

from proofs.harness.cases import Case
from proofs.harness.environments import Environment
from proofs.harness.excerpts import excerpt
from proofs.harness.linting import Linted, Program
from proofs.harness.sandbox import Sandboxes, Setup
from proofs.harness.symptoms import Outcome

Runner = Callable[[Program, Environment], Outcome]
Seen = dict[str, list[str]]
"""An excerpt of the output of each run."""


def runner_for(case: Case, sandboxes: Sandboxes) -> Runner:
    proof = case.proof

    def run(program: Program, environment: Environment) -> Outcome:
        setup = Setup(environment, proof.variables, proof.gpus > 0, tuple(proof.nodes))
        return sandboxes.get(setup).run(
            program,
            patch=patch_of(case),
            needs_cluster=proof.needs_cluster,
            fresh_imports=proof.fresh_imports,
        )

    return run


def prove(case: Case, linted: Linted, run: Runner) -> Seen:
    """Raises AssertionError unless the flagged script shows the symptom and its repair does not."""
    proof, symptom = case.proof, case.proof.symptom

    before = run(linted.flagged, case.environment)
    assert symptom.shows_in(before), (
        f"the script lacks its symptom: {symptom.description}\n{before}"
    )

    after = run(linted.repaired, proof.repaired_on or case.environment)
    assert after.succeeded, f"the repaired script fails\n{after}"
    assert not symptom.shows_in(after), f"the repaired script has the symptom too\n{after}"
    assert not proof.cured or proof.cured(after), f"the repaired script is not cured\n{after}"

    runs = {"script": before, "repaired": after}
    if proof.baseline:
        original = runs["baseline"] = run(linted.flagged, proof.baseline.on)
        assert original.succeeded, f"the script fails on {proof.baseline.on.name}\n{original}"
        for label in proof.baseline.same:
            was, now = (sorted(each.values(label), key=repr) for each in (original, after))
            assert was == now, f"`{label}` was {was} on {proof.baseline.on.name}, and is now {now}"
    return {name: excerpt(outcome) for name, outcome in runs.items()}


def patch_of(case: Case) -> str:
    stand_in = case.proof.stand_in
    return (case.folder / stand_in.patch).read_text() if stand_in and stand_in.patch else ""
