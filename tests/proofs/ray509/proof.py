from proofs.harness import Error, Proof

NONE = Error("'NoneType' object has no attribute 'to_directory'")

PROOFS = [
    Proof("saved_but_not_reported.py", NONE, "reported.py"),
    Proof("trainer_never_saves.py", NONE, "trainer_saves.py"),
]
