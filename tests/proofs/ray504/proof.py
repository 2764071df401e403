from proofs.harness import RAY_2_44_V2, Error, Fix, Proof

PROOFS = [
    Proof("tensor_reported.py", Error("Torch tensors as metrics"), Fix.SAFE),
    Proof("tensor_reported_by_trial.py", Error("Torch tensors as metrics"), Fix.SAFE),
    Proof("tensor_returned.py", Error("Returning objects containing Torch tensors"), Fix.SAFE),
    Proof(
        "numpy_with_checkpoint.py",
        Error("Unable to serialize unknown type"),
        Fix.SAFE,
        cured=lambda run: run.value("metrics") == {"float32": 1.0, "float64": 1.5},
    ),
    # Here the first report, which has no checkpoint, is neither flagged nor fixed, and passes.
    Proof(
        "tensor_with_checkpoint.py",
        Error("Unable to serialize unknown type"),
        Fix.SAFE,
        on=[RAY_2_44_V2],
    ),
]
