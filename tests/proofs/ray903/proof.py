from proofs.harness import Observed, Proof

PROOFS = [
    Proof(
        "dropped.py",
        Observed("The filter removes no row", lambda run: run.value("rows") == 8),
        "assigned.py",
        cured=lambda run: run.value("rows") == 3,
    )
]
