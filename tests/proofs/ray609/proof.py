from proofs.harness import NEWEST_V1, Error, Observed, Proof

PROOFS = [
    Proof(
        "no_tuner.py",
        Observed("The worker gets the sampler itself", lambda run: run.value("type") == "Float"),
        "tuned.py",
        cured=lambda run: run.value("type") == "float",
    ),
    Proof(
        "top_level_key.py",
        Error("unexpected keyword argument 'lr'"),
        "nested_key.py",
        on=[NEWEST_V1],
    ),
]
