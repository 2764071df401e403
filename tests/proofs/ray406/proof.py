from proofs.harness import Observed, Proof


def leaked(run):
    """The rows that one worker trains on and the other holds out."""
    (train, _), (_, validation) = run.values("split")
    return set(train) & set(validation)


# 16 are to be expected, and fewer than 5 come about once in 10^11 runs.
LEAK = Observed(
    "Despite the driver's seed, one worker trains on 5 or more of the other's 20 held-out rows.",
    lambda run: len(leaked(run)) >= 5,
)

PROOFS = [Proof("seed_on_driver.py", LEAK, "seed_in_worker.py", cured=lambda run: not leaked(run))]
