from proofs.harness import Fix, Observed, Proof

ROWS = list(range(8))
TWICE = Observed(
    "In one epoch on two workers, each of 8 rows is trained on twice.",
    lambda run: sorted(run.values("row")) == sorted(2 * ROWS),
)

PROOFS = [
    Proof(
        "plain_loader.py", TWICE, Fix.UNSAFE, cured=lambda run: sorted(run.values("row")) == ROWS
    ),
    Proof(
        "captured_dataset.py",
        TWICE,
        "dataset_shard.py",
        cured=lambda run: sorted(run.values("row")) == ROWS,
    ),
]
