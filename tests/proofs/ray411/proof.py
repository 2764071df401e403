from proofs.harness import Observed, Proof

HALF = Observed(
    "In one epoch on two workers, only 4 of 8 rows are read.",
    lambda run: len(set(run.values("row"))) == 4,
)

PROOFS = [
    Proof(script, HALF, repair, cured=lambda run: sorted(run.values("row")) == list(range(8)))
    for script, repair in [
        ("shard_prepared.py", "shard_only_moved.py"),
        ("prepared_twice.py", "prepared_once.py"),
        ("shard_under_lightning.py", "lightning_adds_no_sampler.py"),
        ("shard_under_transformers.py", "batches_under_transformers.py"),
    ]
]
