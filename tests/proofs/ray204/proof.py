from proofs.harness import Fix, Hang, Proof

PROOFS = [
    Proof(
        "lower_case_cpu.py",
        Hang("worker group startup timed out"),
        Fix.SAFE,
        cured=lambda run: run.value("started"),
        variables={"RAY_TRAIN_WORKER_GROUP_START_TIMEOUT_S": "20"},
    )
]
