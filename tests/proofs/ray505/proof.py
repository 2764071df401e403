from proofs.harness import NEWEST_V1, Baseline, Error, Observed, Proof

PROOFS = [
    Proof(
        "no_checkpoint.py",
        Error("'NoneType' object is not subscriptable"),
        "with_checkpoint.py",
        baseline=Baseline(NEWEST_V1, same=["loss"]),
    ),
    Proof(
        "last_report_dropped.py",
        Observed(
            "The metrics are those of the report before the last",
            lambda run: run.value("loss") == 0.5,
        ),
        "last_report_kept.py",
        cured=lambda run: run.value("loss") == 0.25,
    ),
    Proof("last_key_dropped.py", Error("KeyError: 'accuracy'"), "last_report_kept.py"),
    Proof("automatic_key.py", Error("KeyError: 'training_iteration'"), "own_key.py"),
]
