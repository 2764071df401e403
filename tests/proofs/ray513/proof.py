from proofs.harness import Observed, Proof

PROOFS = [
    Proof(
        "every_rank.py",
        Observed(
            "Ray uploads from both workers, and the checkpoint holds one file",
            lambda run: (
                run.worker_output.count("Checkpoint successfully created") == 2
                and run.value("files") == ["model.pt"]
            ),
        ),
        "rank_zero.py",
        cured=lambda run: run.value("files") == ["model.pt"],
    )
]
