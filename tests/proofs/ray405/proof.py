from proofs.harness import Observed, Proof

APART = Observed(
    "Rank 0 loads a weight of 10 in place of 0. Three steps later the ranks are still 10 apart.",
    lambda run: sorted(run.values("weight")) == [-3, 7],
)

PROOFS = [
    Proof(
        "load_after_wrap.py",
        APART,
        "load_before_wrap.py",
        cured=lambda run: run.values("weight") == [7, 7],
    )
]
