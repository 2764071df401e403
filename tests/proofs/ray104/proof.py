from proofs.harness import Error, Proof

PROOFS = [
    Proof(
        script, Error(text), "config_only.py", cured=lambda run: run.value("settings") == (0.1, 3)
    )
    for script, text in (
        ("two_parameters.py", "should take in 0 or 1 required arguments"),
        ("called_not_passed.py", "None is not a callable object"),
    )
]
