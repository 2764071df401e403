from proofs.harness import Error, Fix, Proof

PROOFS = [
    Proof(
        "several_loader_workers.py",
        Error("RuntimeError: a pass over the loader failed"),
        Fix.UNSAFE,
        cured=lambda run: sorted(run.values("rows")) == [list(range(r, 48, 2)) for r in (0, 1)],
    )
]
