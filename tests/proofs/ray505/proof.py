from proofs.harness import NEWEST_V1, Baseline, Error, Proof

PROOFS = [
    Proof(
        "no_checkpoint.py",
        Error("'NoneType' object is not subscriptable"),
        "with_checkpoint.py",
        baseline=Baseline(NEWEST_V1, same=["loss"]),
    )
]
