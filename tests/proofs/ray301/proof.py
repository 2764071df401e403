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
MISMATCH = Error("Some workers returned results while others didn't")


def keeps_rank_zeros_report(run):
    return run.value("epoch") == 1 and "model.pt" in run.value("checkpoint")


def guarded_report(symptom, on, gpus=0):
    return Proof("guarded_report.py", symptom, Fix.SAFE, on, keeps_rank_zeros_report, gpus=gpus)


PROOFS = [
    guarded_report(HANG, [NEWEST, RAY_2_44_V2]),
    guarded_report(MISMATCH, [NEWEST_V1, RAY_2_44_V1, RAY_2_7]),
    guarded_report(HANG, [NEWEST], gpus=2),
    guarded_report(MISMATCH, [NEWEST_V1], gpus=2),
]
