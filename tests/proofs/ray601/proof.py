from proofs.harness import (
    Baseline,
    Error,
    Fix,
    NEWEST,
    NEWEST_V1,
    Proof,
    RAY_2_44_V1,
    RAY_2_44_V2,
    RAY_2_6,
    RAY_2_7,
)

PROOFS = [
    Proof(
        "moved_checkpoint.py",
        Error("cannot import name 'Checkpoint' from 'ray.air'"),
        Fix.SAFE,
        cured=lambda run: run.value("files") == ["model.txt"],
        needs_cluster=False,
    ),
    Proof(
        "too_new.py",
        Error("has no attribute 'RunConfig'"),
        Fix.SAFE,
        [RAY_2_7],
        needs_cluster=False,
    ),
    Proof(
        "from_dict.py",
        Error("does not support `from_dict()`"),
        "from_directory.py",
        needs_cluster=False,
    ),
    Proof(
        "can_restore.py",
        Error("DeprecationWarning"),
        "same_name.py",
        needs_cluster=False,
    ),
    Proof(
        "keyword_report.py",
        Error("`tune.report` is deprecated"),
        Fix.SAFE,
        [RAY_2_7],
        cured=lambda run: run.value("score") == 3,
    ),
    Proof(
        "air_checkpoint.py",
        Error("`ray.air.Checkpoint` is deprecated"),
        Fix.SAFE,
        [RAY_2_7],
        needs_cluster=False,
    ),
    Proof("result_log_dir.py", Error("has no attribute 'log_dir'"), "result_path.py"),
    Proof(
        "checkpoint_uri.py",
        Error("has no attribute 'uri'"),
        "checkpoint_path.py",
        needs_cluster=False,
    ),
    Proof(
        "invented_name.py",
        Error("has no attribute 'prepare_dataloader'"),
        "real_name.py",
        needs_cluster=False,
    ),
    Proof("dataset_to_torch.py", Error("has no attribute 'to_torch'"), "dataset_torch_batches.py"),
    # Whole migrations.
    Proof(
        "saved_models",
        Error("Invalid `ScalingConfig` type"),
        Fix.UNSAFE,
        also_select=["RAY5", "RAY6"],
        variables={"TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1"},
        baseline=Baseline(RAY_2_6, same=["last", "losses", "epochs", "weight", "names"]),
    ),
    Proof(
        "interrupted_run",
        Error("APIs are deprecated"),
        Fix.UNSAFE,
        also_select=["RAY5", "RAY6"],
        baseline=Baseline(RAY_2_7, same=["failed", "restorable", "resumed", "run"]),
    ),
    # The same session serves a Tune function and a tuned trainer's workers.
    Proof(
        "searches",
        Error("No module named 'ray.air.checkpoint'"),
        Fix.UNSAFE,
        also_select=["RAY5", "RAY6"],
        variables={"TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1"},
        baseline=Baseline(RAY_2_6, same=["guess", "experiment", "products"]),
    ),
]
