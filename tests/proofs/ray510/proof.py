from proofs.harness import Fix, Observed, Proof

PROOFS = [
    Proof(
        "default_order.py",
        Observed(
            "Only the checkpoint with the highest loss is kept",
            lambda run: run.value("kept") == [9.0],
        ),
        Fix.UNSAFE,
        cured=lambda run: 1.0 in run.value("kept"),
    ),
    Proof(
        "last_of_the_best.py",
        Observed(
            "Without `num_to_keep`, `best_checkpoints` ends with the highest loss",
            lambda run: run.value("last") == 9.0,
        ),
        Fix.UNSAFE,
        cured=lambda run: run.value("last") == 1.0,
    ),
    Proof(
        "search_maximises.py",
        Observed("The best trial is the one with the highest loss", lambda r: r.value("best") == 9),
        Fix.UNSAFE,
        cured=lambda run: run.value("best") == 1,
    ),
]
