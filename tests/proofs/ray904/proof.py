from proofs.harness import Error, Observed, Proof

PROOFS = [
    Proof("missing_argument.py", Error("missing 1 required positional argument"), "sound.py"),
    Proof("no_batch_returned.py", Error("returned a value of type <class 'NoneType'>"), "sound.py"),
    Proof(
        "no_verdict_returned.py",
        Observed("The filter drops every row", lambda run: run.value("rows") == 0),
        "sound.py",
        cured=lambda run: run.value("rows") == 3,
    ),
]
