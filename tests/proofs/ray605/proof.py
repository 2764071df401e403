from proofs.harness import Fix, Observed, Proof

PROOFS = [
    Proof(
        "train_report.py",
        Observed(
            "The trial fails with `DeprecationWarning`",
            lambda run: "`ray.train.report` is deprecated" in run.value("error"),
        ),
        Fix.SAFE,
        cured=lambda run: run.value("loss") == 0.25,
    )
]
