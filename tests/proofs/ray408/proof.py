from proofs.harness import Observed, Proof

APART = Observed(
    "After four epochs, two replicas that began alike have different weights.",
    lambda run: len(set(run.values("weight"))) == 2,
)

PROOFS = [
    Proof("own_loss.py", APART, "reduced_loss.py"),
    Proof("monitor.py", APART, "synced_monitor.py"),
]
