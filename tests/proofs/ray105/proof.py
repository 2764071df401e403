from proofs.harness import Error, Proof

PROOFS = [
    Proof(
        "wrong_key.py",
        Error("KeyError: 'num_epochs'"),
        "right_key.py",
        cured=lambda run: run.value("epochs") == 3,
    )
]
