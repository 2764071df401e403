from proofs.harness import Hang, Proof

PROOFS = [
    Proof(
        "report_when_better.py",
        Hang("operation timed out"),
        "report_when_better_remedy.py",
        cured=lambda run: run.values("best") == [1.5, 1.5],
    )
]
