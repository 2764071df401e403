from proofs.harness import FAKE_CUDA, Error, Observed, Proof


def shares_a_gpu(run):
    first, second = run.values("gpu")
    return first == second


SHARED = Observed(
    "Ray chooses NCCL, and gives both workers the same GPU",
    lambda run: run.value("backend") == "nccl" and shares_a_gpu(run),
)
DUPLICATE = Error("Duplicate GPU detected")

PROOFS = [
    Proof("half_a_gpu.py", SHARED, "with_gloo.py", cured=shares_a_gpu, stand_in=FAKE_CUDA),
    Proof("half_a_gpu.py", DUPLICATE, "with_gloo.py", cured=shares_a_gpu, gpus=1),
]
