from proofs.harness import Error, Fix, Proof

PROOFS = [
    Proof("relative_in_train.py", Error("URI has empty scheme"), Fix.SAFE),
    Proof("relative_in_tune.py", Error("URI has empty scheme"), Fix.SAFE),
    Proof("relative_in_tune_run.py", Error("URI has empty scheme"), Fix.SAFE),
]
