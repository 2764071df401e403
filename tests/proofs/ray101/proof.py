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

# Up to Ray 2.55 a process that reserves no GPU sees none. This variable brings that back.
HIDE_GPUS = {"RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "1"}

CRASH = Error("Attempting to deserialize object on a CUDA device")
ON_GPU_0 = Observed(
    "The tensor lands on `cuda:0` in every worker, also in the one that trains on `cuda:1`",
    lambda run: sorted(run.values("devices")) == [("cuda:0", "cuda:0"), ("cuda:1", "cuda:0")],
)
MISMATCH = Error("Expected all tensors to be on the same device")


def each_on_its_own_gpu(run):
    return all(worker == tensor != "cpu" for worker, tensor in run.values("devices"))


def proof(script, symptom, on, **options):
    return Proof(script, symptom, Fix.SAFE, on, each_on_its_own_gpu, **options)


def crashes(**tier):
    return [
        proof("captured_weights.py", CRASH, [NEWEST_V1], variables=HIDE_GPUS, **tier),
        proof("weights_in_config.py", CRASH, [NEWEST], variables=HIDE_GPUS, **tier),
    ]


PROOFS = [
    proof("captured_weights.py", ON_GPU_0, [NEWEST], stand_in=FAKE_CUDA),
    proof("weights_in_config.py", ON_GPU_0, [NEWEST_V1], stand_in=FAKE_CUDA),
    proof("captured_weights.py", CRASH, [RAY_2_44_V2, RAY_2_44_V1, RAY_2_7], stand_in=FAKE_CUDA),
    *crashes(stand_in=FAKE_CUDA),
    *crashes(gpus=1, on_cuda=OnCuda("devices", runs=["repaired"])),
    proof("captured_weights.py", MISMATCH, [NEWEST], gpus=2, on_cuda=OnCuda("devices", workers=2)),
]
