from proofs.harness import RAY_2_7, Baseline, Error, Fix, Proof

PROOFS = [
    Proof("air_scaling.py", Error("Invalid `ScalingConfig` type"), Fix.SAFE, needs_cluster=False),
    Proof(
        "nested_in_train.py", Error("Invalid `FailureConfig` type"), Fix.SAFE, needs_cluster=False
    ),
    Proof("train_config_to_tuner.py", Error("'str' object has no attribute 'value'"), Fix.SAFE),
    Proof("nested_in_tune.py", Error("'checkpoint_at_end' cannot be used"), Fix.SAFE),
    # The whole upgrade: a program for Ray 2.7, with every API rule's fixes.
    Proof(
        "migration.py",
        Error("cannot import name 'Checkpoint' from 'ray.air'"),
        Fix.UNSAFE,
        cured=lambda run: sorted(run.values("rank")) == [0, 1],
        also_select=["RAY6"],
        baseline=Baseline(RAY_2_7, same=["rank", "metrics", "checkpoint"]),
    ),
]
