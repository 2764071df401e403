from proofs.harness import Error, Proof

PROOFS = [
    Proof(
        "trainer_as_trainable.py",
        Error("Improper 'run'"),
        "function_as_trainable.py",
        cured=lambda run: run.value("loss") == 0.5,
    )
]
