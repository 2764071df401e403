from proofs.harness import RAY_2_6, RAY_2_50_V1, Error, Proof

PROOFS = [
    Proof(
        "session",
        Error("Invalid `ScalingConfig` type"),
        "session_pinned",
        cured=lambda run: run.value("workers") == 2,
        pinned=True,
        repaired_on=RAY_2_50_V1,
    ),
    Proof(
        "dict_checkpoint",
        Error("cannot import name 'Checkpoint' from 'ray.air'"),
        "dict_checkpoint_pinned",
        cured=lambda run: run.value("epoch") == 3,
        # The harness has one torch. This makes it load as the pinned one does.
        variables={"TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1"},
        pinned=True,
        repaired_on=RAY_2_6,
    ),
]
