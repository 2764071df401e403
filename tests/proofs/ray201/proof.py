from proofs.harness import (
    FAKE_CUDA,
    NEWEST,
    NEWEST_V1,
    RAY_2_7,
    RAY_2_44_V1,
    RAY_2_44_V2,
    Error,
    Fix,
    Observed,
    OnCuda,
    Proof,
)


def share_in_use(run):
    used = set(run.values("used"))
    assert all(device.startswith("cuda:") for device in used), used
    return len(used) / len({gpu for gpus in run.values("reserved") for gpu in gpus})


IDLE = Observed(
    "Half of the reserved GPUs get neither the model nor a batch",
    lambda run: share_in_use(run) == 0.5,
)
CRASH = Error("'list' object has no attribute 'type'")
FAKED = {"stand_in": FAKE_CUDA}
REAL = {"gpus": 2, "on_cuda": OnCuda("used")}
IN_LIGHTNING = Observed("`RayDDPStrategy` names only the first of a worker's GPUs", IDLE.holds)
IN_TRIAL = Observed("A trial's model lies on one of its two GPUs", IDLE.holds)


def proof(script, symptom, repair, on, tier):
    return Proof(script, symptom, repair, on, lambda run: share_in_use(run) == 1, **tier)


PROOFS = [
    *(
        proof("two_gpus_per_worker.py", symptom, Fix.SAFE, on, tier)
        for symptom, on, tier in (
            (IDLE, [NEWEST, NEWEST_V1, RAY_2_44_V2, RAY_2_44_V1], FAKED),
            (CRASH, [RAY_2_7], FAKED),
            (IDLE, [NEWEST, NEWEST_V1], REAL),
        )
    ),
    proof("lightning_strategy.py", IN_LIGHTNING, Fix.SAFE, [NEWEST], FAKED),
    proof("trial_with_two_gpus.py", IN_TRIAL, "trial_with_one_gpu.py", [NEWEST], FAKED),
    proof("trial_with_two_gpus.py", IN_TRIAL, "trial_with_one_gpu.py", [NEWEST], REAL),
]
