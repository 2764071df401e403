from proofs.harness import (
    NEWEST,
    NEWEST_V1,
    RAY_2_7,
    RAY_2_44_V1,
    RAY_2_44_V2,
    Error,
    Fix,
    Hang,
    Proof,
)

HANG = Hang("operation timed out")
# Ray 2.44 cannot unpickle its own timeout error, and tells the driver this instead.
HANG_ON_2_44 = Hang("A worker health check failed")
MISMATCH = Error("Some workers returned results while others didn't")


def keeps_rank_zeros_report(run):
    return run.value("epoch") == 1 and "model.pt" in run.value("checkpoint")


def guarded_report(symptom, on, gpus=0):
    return Proof("guarded_report.py", symptom, Fix.SAFE, on, keeps_rank_zeros_report, gpus=gpus)


PROOFS = [
    guarded_report(HANG, [NEWEST]),
    guarded_report(HANG_ON_2_44, [RAY_2_44_V2]),
    guarded_report(MISMATCH, [NEWEST_V1, RAY_2_44_V1, RAY_2_7]),
    guarded_report(HANG, [NEWEST], gpus=2),
    guarded_report(MISMATCH, [NEWEST_V1], gpus=2),
]
