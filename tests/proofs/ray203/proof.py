from proofs.harness import FAKE_CUDA, NEWEST_V1, RAY_2_44_V2, Error, Fix, Observed, OnCuda, Proof

REFUSED = Error("`use_gpu` is False but `GPU` was found")
UNRESERVED = Observed(
    "The worker has reserved no GPU, and puts its tensor on GPU 0",
    lambda run: (run.value("reserved"), run.value("used")) == (0, "cuda:0"),
)
HIDDEN = Observed("The worker sees no GPU", lambda run: not run.value("sees a GPU"))
CRASH = Error("No CUDA GPUs are available")
REAL = {"gpus": 1, "on_cuda": OnCuda("used")}


def has_a_gpu(run):
    return run.value("reserved") == 1


PROOFS = [
    Proof("gpu_entry_alone.py", REFUSED, Fix.SAFE, cured=has_a_gpu),
    Proof("bare_cuda.py", UNRESERVED, Fix.UNSAFE, cured=has_a_gpu, stand_in=FAKE_CUDA),
    Proof("bare_cuda.py", UNRESERVED, Fix.UNSAFE, cured=has_a_gpu, **REAL),
    Proof("bare_cuda.py", HIDDEN, Fix.UNSAFE, [RAY_2_44_V2], has_a_gpu, stand_in=FAKE_CUDA),
    Proof(
        "bare_cuda.py",
        CRASH,
        Fix.UNSAFE,
        [NEWEST_V1],
        has_a_gpu,
        gpus=1,
        on_cuda=OnCuda("used", runs=["repaired"]),
        # As up to Ray 2.55, a process that reserves no GPU sees none.
        variables={"RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "1"},
    ),
]
IN_TRIAL = Observed(
    "The trial has reserved no GPU, and puts its tensor on GPU 0",
    lambda run: (run.value("reserved"), run.value("used")) == (0, "cuda:0"),
)
PROOFS += [
    Proof("trial_without_gpu.py", IN_TRIAL, "trial_with_gpu.py", cured=has_a_gpu, **tier)
    for tier in ({"stand_in": FAKE_CUDA}, REAL)
]
