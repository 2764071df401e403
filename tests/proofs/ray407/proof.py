from proofs.harness import Observed, Proof, StandIn


def overlap(run):
    times = run.values("download")
    return len(times) == 2 and max(start for start, _ in times) < min(end for _, end in times)


PROOFS = [
    Proof(
        "unlocked.py",
        Observed("Both workers write the same file at the same time.", overlap),
        "locked.py",
        cured=lambda run: len(run.values("download")) == 1,
        stand_in=StandIn("torchvision's dataset and its download", patch="slow_dataset.py"),
    )
]
