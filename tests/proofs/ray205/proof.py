from proofs.harness import FAKE_CUDA, Error, Observed, OnCuda, Proof


def shares_a_gpu(run):
    first, second = run.values("gpu")
    return first == second


SHARED = Observed(
    "Ray chooses NCCL, and gives both workers the same GPU",
    lambda run: run.value("backend") == "nccl" and shares_a_gpu(run),
)
# NCCL has the first from 2.30.7, and the second up to 2.29. 2.30.3 and 2.30.4 have neither.
DUPLICATE = Error("Multiple Ranks are using the same GPU", or_text="Duplicate GPU detected")
BOTH = OnCuda("used", workers=2)

PROOFS = [
    Proof("half_a_gpu.py", SHARED, "with_gloo.py", cured=shares_a_gpu, stand_in=FAKE_CUDA),
    Proof("half_a_gpu.py", DUPLICATE, "with_gloo.py", cured=shares_a_gpu, gpus=1, on_cuda=BOTH),
]
