from proofs.harness import NEWEST, RAY_2_44_V1, Observed, Proof

NOT_PASSED = Observed("The worker's config is `None`", lambda run: run.value("config") is None)

PROOFS = [
    Proof(
        "optional_config.py",
        NOT_PASSED,
        "required_config.py",
        [NEWEST, RAY_2_44_V1],
        cured=lambda run: run.value("config") == {"rate": 0.5},
    )
]
