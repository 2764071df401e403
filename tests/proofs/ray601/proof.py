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
]
