from proofs.harness import Observed, Proof

APART = Observed(
    "After four epochs, two replicas that began alike have different weights.",
    lambda run: len(set(run.values("weight"))) == 2,
)


def are_alike(run):
    first, second = run.values("weight")
    return first == second


PROOFS = [
    Proof("own_loss.py", APART, "reduced_loss.py", cured=are_alike),
    Proof("monitor.py", APART, "synced_monitor.py", cured=are_alike),
]
