from proofs.harness import Observed, Proof

OFFLINE = {
    "MLFLOW_ALLOW_FILE_STORE": "true",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "WANDB_ERROR_REPORTING": "false",
    "WANDB_MODE": "offline",
}

PROOFS = [
    Proof(
        "every_rank.py",
        Observed(
            "`setup_wandb` gives each of two workers a run that is not disabled.",
            lambda run: run.values("is disabled") == [False, False],
        ),
        "rank_zero.py",
        cured=lambda run: run.values("is disabled") == [False],
        variables=OFFLINE,
    ),
    Proof(
        "mlflow_on_every_rank.py",
        Observed("Two workers start two runs.", lambda run: len(set(run.values("run"))) == 2),
        "mlflow_on_rank_zero.py",
        cured=lambda run: len(run.values("run")) == 1,
        variables=OFFLINE,
    ),
]
