from proofs.harness import Observed, Proof

WRONG_BEST = Observed(
    "The best checkpoint is that of epoch 3, which suits rank 0's row; on both rows it is epoch 1.",
    lambda run: run.value("best epoch") == 3,
)


def is_right(run):
    return run.value("best epoch") == 1


PROOFS = [
    Proof("own_share.py", WRONG_BEST, "reduced.py", cured=is_right),
    Proof("logged.py", WRONG_BEST, "logged_and_synced.py", cured=is_right),
]
