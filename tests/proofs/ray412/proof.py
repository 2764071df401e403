from proofs.harness import Observed, Proof

STUCK = Observed(
    "The loss is exactly the same in each of three steps.",
    lambda run: all(len(set(losses)) == 1 for losses in run.values("losses")),
)

PROOFS = [
    Proof("before_fully_shard.py", STUCK, "after_fully_shard.py"),
    Proof("before_fsdp.py", STUCK, "after_fsdp.py"),
]
