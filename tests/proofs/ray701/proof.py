from proofs.harness import (
    NEWEST,
    NEWEST_V1,
    RAY_2_7,
    RAY_2_44_V1,
    RAY_2_44_V2,
    Error,
    Fix,
    Observed,
    Proof,
)

PROOFS = [
    Proof(
        "config_as_default.py",
        Error("ValueError: mutable default"),
        Fix.SAFE,
        on=[NEWEST, NEWEST_V1, RAY_2_44_V2, RAY_2_44_V1, RAY_2_7],
        cured=lambda run: run.value("weight") == 0.5,
    ),
    Proof(
        "tensor_as_default.py",
        Observed(
            "Adding to one instance's tensor changes another's",
            lambda run: run.value("validation total") == 5,
        ),
        Fix.UNSAFE,
        cured=lambda run: run.value("validation total") == 0,
        needs_cluster=False,
    ),
]
