from proofs.harness import Observed, Proof

STUCK = Observed(
    "The loss is exactly the same in each of three steps.",
    lambda run: [a == b == c for a, b, c in run.values("losses")] == [True, True],
)


def falls(run):
    return [a > b > c for a, b, c in run.values("losses")] == [True, True]


PROOFS = [
    Proof("before_fully_shard.py", STUCK, "after_fully_shard.py", cured=falls),
    Proof("before_fsdp.py", STUCK, "after_fsdp.py", cured=falls),
]
