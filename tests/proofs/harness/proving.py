"""The half of a proof that runs on Ray."""

from collections.abc import Callable
from dataclasses import replace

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
        setup = Setup(environment, proof.variables, False, tuple(proof.nodes))
        if proof.gpus:
            setup = replace(setup, has_real_gpus=not proof.stand_in, gpus=proof.gpus)
        return sandboxes.get(setup).run(
            program,
            patch=patch_of(case),
            needs_cluster=proof.needs_cluster,
            fresh_imports=proof.fresh_imports,
            rerun=proof.attempts > 1,
        )

    return run


def prove(case: Case, linted: Linted, run: Runner) -> Seen:
    """Raises AssertionError unless the flagged script shows the symptom and its repair does not."""
    proof, symptom = case.proof, case.proof.symptom

    for _ in range(proof.attempts):
        before = run(linted.flagged, case.environment)
        if symptom.shows_in(before):
            break
    assert symptom.shows_in(before), (
        f"the script lacks its symptom: {symptom.description}\n{before}"
    )

    after = run(linted.repaired, proof.repaired_on or case.environment)
    assert after.succeeded, f"the repaired script fails\n{after}"
    assert not symptom.shows_in(after), f"the repaired script has the symptom too\n{after}"
    assert not proof.cured or proof.cured(after), f"the repaired script is not cured\n{after}"

    runs = {"script": before, "repaired": after}
    for name in proof.on_cuda.runs if proof.on_cuda else ():
        assert proof.on_cuda.holds(runs[name]), f"not every worker was on CUDA\n{runs[name]}"

    if proof.baseline:
        original = runs["baseline"] = run(linted.flagged, proof.baseline.on)
        assert original.succeeded, f"the script fails on {proof.baseline.on.name}\n{original}"
        for label in proof.baseline.same:
            was, now = (sorted(each.values(label), key=repr) for each in (original, after))
            assert was == now, f"`{label}` was {was} on {proof.baseline.on.name}, and is now {now}"
    return {name: excerpt(outcome) for name, outcome in runs.items()}


def patch_of(case: Case) -> str:
    patch = case.proof.stand_in.patch if case.proof.stand_in else ()
    names = [patch] if isinstance(patch, str) else patch
    return "".join((case.folder / name).read_text() for name in names)
