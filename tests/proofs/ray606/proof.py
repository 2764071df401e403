from proofs.harness import Baseline, Error, Fix, Proof, RAY_2_44_V1

PROOFS = [
    Proof(
        "trainer_as_trainable.py",
        Error("Improper 'run'"),
        "function_as_trainable.py",
        cured=lambda run: run.value("loss") == 0.5,
    ),
    # A whole migration: a nested space, a tuned number of workers, and the best trial's checkpoints.
    Proof(
        "tuned_trainer",
        Error("must be an int or a tuple"),
        Fix.UNSAFE,
        also_select=["RAY5", "RAY6"],
        baseline=Baseline(RAY_2_44_V1, same=["trial", "last", "kept"]),
    ),
    Proof(
        "stopped_trials",
        Error("`RunConfig(stop)` is deprecated"),
        Fix.UNSAFE,
        also_select=["RAY5", "RAY6"],
        baseline=Baseline(RAY_2_44_V1, same=["stopped"]),
    ),
]
