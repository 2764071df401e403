from proofs.harness import Error, Fix, Proof

PROOFS = [
    Proof(
        "two_loader_workers.py",
        Error("DataLoader worker"),
        Fix.UNSAFE,
        cured=lambda run: run.values("rows") == 2 * [list(range(8))],
    )
]
