from proofs.harness import NEWEST_V1, Error, Observed, Proof

PROOFS = [
    Proof(
        "subset_sampler.py",
        Observed(
            "The sampler picks 4 of 8 rows, and the workers read all 8.",
            lambda run: sorted(run.values("row")) == list(range(8)),
        ),
        "subset.py",
        cured=lambda run: sorted(run.values("row")) == list(range(4)),
    ),
    Proof("batch_sampler.py", Error("with a custom `batch_sampler`"), "batch_sampler_kept.py"),
    Proof(
        "batch_sampler.py",
        Error("invalid index of a 0-dim tensor"),
        "batch_sampler_kept.py",
        on=[NEWEST_V1],
    ),
]
