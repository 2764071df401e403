from proofs.harness import (
    NEWEST,
    NEWEST_V1,
    RAY_2_7,
    RAY_2_44_V1,
    RAY_2_44_V2,
    Error,
    Fix,
    Hang,
    OnCuda,
    Proof,
)

HANG = Hang("operation timed out")
# Ray 2.44 cannot unpickle its own timeout error, and tells the driver this instead.
HANG_ON_2_44 = Hang("A worker health check failed", because="has not been called by all 2 workers")
WARN_IN_TIME = {"RAY_TRAIN_REPORT_BARRIER_WARN_INTERVAL_S": "3"}
MISMATCH = Error("Some workers returned results while others didn't")


def keeps_rank_zeros_report(run):
    return run.value("epoch") == 1 and "model.pt" in run.value("checkpoint")


def guarded_report(symptom, on, script="guarded_report.py", **tier):
    return Proof(script, symptom, Fix.SAFE, on, keeps_rank_zeros_report, **tier)


PROOFS = [
    guarded_report(HANG, [NEWEST]),
    guarded_report(HANG_ON_2_44, [RAY_2_44_V2], variables=WARN_IN_TIME),
    guarded_report(MISMATCH, [NEWEST_V1, RAY_2_44_V1, RAY_2_7]),
]
PROOFS += [
    guarded_report(symptom, [on], script, gpus=gpus, on_cuda=OnCuda("loss is on", workers=2))
    for script, gpus in (("report_on_shared_gpu.py", 1), ("report_under_nccl.py", 2))
    for symptom, on in ((HANG, NEWEST), (MISMATCH, NEWEST_V1))
]
