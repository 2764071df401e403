from proofs.harness import NEWEST, NEWEST_V1, RAY_2_7, RAY_2_44_V1, RAY_2_44_V2, Error, Fix, Proof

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
]
