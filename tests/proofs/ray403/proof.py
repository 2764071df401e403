from collections import Counter

from proofs.harness import Fix, Observed, Proof


def repeats(run):
    return list(Counter(run.values("order")).values())


SAME_ORDER = Observed(
    "Each of two workers sees the same rows in the same order in all 3 epochs.",
    lambda run: repeats(run) == [3, 3],
)

PROOFS = [
    Proof("shuffled_loader.py", SAME_ORDER, Fix.UNSAFE, cured=lambda run: repeats(run) == 6 * [1])
]
