from proofs.harness import Error, Observed, Proof

PROOFS = [
    Proof(
        "transformers_wrapped.py",
        Error("The batch received was empty"),
        "transformers_plain.py",
        cured=lambda run: set(run.values("steps")) == {2},
    ),
    Proof(
        "accelerate_wrapped.py",
        Observed(
            "One backward pass exchanges the gradients twice, and a weight is `module.module.weight`",
            lambda run: set(run.values("seen")) == {(2, "module.module.weight")},
        ),
        "accelerate_plain.py",
        cured=lambda run: set(run.values("seen")) == {(1, "module.weight")},
    ),
]
