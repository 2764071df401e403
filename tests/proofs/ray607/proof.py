from proofs.harness import Observed, Proof

PROOFS = [
    Proof(
        "constant_used.py",
        Observed(
            "Trials with different configs give the same result",
            lambda run: run.value("losses") == [1, 1],
        ),
        "config_used.py",
        cured=lambda run: run.value("losses") == [1, 4],
    )
]
