from proofs.harness import Error, Observed, Proof

PROOFS = [
    Proof(
        "score_without_checkpoint.py",
        Observed(
            "With the score in a report of its own, the best checkpoint is deleted",
            lambda run: 0.9 not in run.value("kept"),
        ),
        "right_score_attribute.py",
    ),
    Proof(
        "wrong_score_attribute.py",
        Observed("The best checkpoint is deleted", lambda run: 0.9 not in run.value("kept")),
        "right_score_attribute.py",
    ),
    Proof(
        "wrong_tune_metric.py",
        Error("did not include the specified metric"),
        "right_tune_metric.py",
    ),
    Proof(
        "name_never_logged.py",
        Observed(
            "Under Lightning, the best checkpoint is deleted",
            lambda run: 9.0 not in run.value("kept"),
        ),
        "name_logged.py",
    ),
]
