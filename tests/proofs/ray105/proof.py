from proofs.harness import NEWEST, NEWEST_V1, Error, Proof

PROOFS = [
    Proof(
        f"{kind}wrong_key.py",
        Error(f"KeyError: '{key}'"),
        f"{kind}right_key.py",
        [on],
        cured=lambda run: run.value("epochs") == 3,
    )
    for kind, key, on in (
        ("", "num_epochs", NEWEST),
        ("trial_", "height", NEWEST),
        ("tuned_", "cooldown", NEWEST_V1),
    )
]
