from proofs.harness import Fix, Observed, Proof

PROOFS = [
    Proof(
        "whole_temp_dir.py",
        Observed(
            "The checkpoint holds a file that another program left in the temp directory",
            lambda run: "unrelated.txt" in run.value("files"),
        ),
        Fix.SAFE,
        cured=lambda run: run.value("files") == ["state.pt"],
    ),
    Proof(
        "every_rank_writes.py",
        Observed(
            "The checkpoint that rank 0 reports holds rank 1's file",
            lambda run: run.value("saved by") == 1,
        ),
        "folder_of_its_own.py",
        cured=lambda run: run.value("saved by") == 0,
    ),
]
