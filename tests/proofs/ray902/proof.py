from proofs.harness import Error, Fix, Observed, Proof

PROOFS = [
    Proof(
        "as_a_pair.py",
        Observed("`x, y` are the names of the columns", lambda run: run.value("x") == ["x"]),
        "by_name.py",
        cured=lambda run: run.value("x") == [7],
    ),
    Proof(
        "as_a_frame.py",
        Error("unhashable type: 'numpy.ndarray'"),
        Fix.SAFE,
        cured=lambda run: run.value("rows") == 3,
    ),
]
