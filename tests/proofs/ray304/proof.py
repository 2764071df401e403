from proofs.harness import Error, Fix, Proof

PROOFS = [
    Proof(
        "several_loader_workers.py",
        # The error differs each time. torch adds this to whichever is raised in `fullsync`.
        Error("thrown by __iter__ of FullSyncIterDataPipe"),
        Fix.UNSAFE,
        cured=lambda run: sorted(run.values("rows")) == [list(range(r, 48, 2)) for r in (0, 1)],
        attempts=6,
    )
]
