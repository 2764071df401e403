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
PROOFS += [
    Proof(
        script,
        Error(text),
        "trainable_with_parameters.py",
        cured=lambda run: run.value("settings") == (3, 2),
    )
    for script, text in (
        ("trainable_needs_more.py", "Unknown argument found in the Trainable function"),
        ("trainable_takes_nothing.py", "Unknown argument found in the Trainable function"),
        ("setup_needs_more.py", "missing 1 required positional argument"),
    )
]
