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
        "verbose.py",
        Error("`RunConfig(verbose)` is deprecated"),
        Fix.SAFE,
        needs_cluster=False,
    ),
    Proof(
        "local_dir.py",
        Error("unexpected keyword argument 'local_dir'"),
        Fix.SAFE,
        needs_cluster=False,
    ),
    Proof(
        "tune_callback.py",
        Error("must be instances of `ray.train.UserCallback`"),
        "user_callback.py",
        needs_cluster=False,
    ),
    Proof("report_keywords.py", Error("unexpected keyword argument 'loss'"), Fix.SAFE),
    Proof("prefetch_blocks.py", Error("keyword argument 'prefetch_blocks'"), "prefetch_batches.py"),
    Proof(
        "checkpoint_frequency.py",
        Error("this trainer does not support"),
        "no_frequency.py",
        [NEWEST_V1],
    ),
    Proof("goal_twice.py", Error("the scheduler you are using was already"), "goal_once.py"),
    Proof(
        "no_scaling.py", Error("You must specify the 'num_workers'"), "with_scaling.py", [RAY_2_7]
    ),
    # A whole migration: a checkpoint to start from, which a class in another module asks for.
    Proof(
        "warm_start",
        Error("cannot import name 'Checkpoint' from 'ray.air'"),
        Fix.UNSAFE,
        also_select=["RAY5", "RAY6"],
        variables={"TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1"},
        baseline=Baseline(RAY_2_6, same=["config", "total", "uploaded"]),
    ),
]
