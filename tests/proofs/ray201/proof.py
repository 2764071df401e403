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

PROOFS = [
    Proof(
        "two_gpus_per_worker.py", symptom, Fix.SAFE, on, lambda run: share_in_use(run) == 1, **tier
    )
    for tier in ({"stand_in": FAKE_CUDA}, {"gpus": 2})
    for symptom, on in ((IDLE, [NEWEST, NEWEST_V1, RAY_2_44_V2, RAY_2_44_V1]), (CRASH, [RAY_2_7]))
]
PROOFS += [
    Proof(
        script,
        Observed(sentence, lambda run: share_in_use(run) == 0.5),
        repair,
        cured=lambda run: share_in_use(run) == 1,
        stand_in=FAKE_CUDA,
    )
    for script, sentence, repair in (
        (
            "lightning_strategy.py",
            "`RayDDPStrategy` names only the first of a worker's GPUs",
            Fix.SAFE,
        ),
        (
            "trial_with_two_gpus.py",
            "A trial's model lies on one of its two GPUs",
            "trial_with_one_gpu.py",
        ),
    )
]
