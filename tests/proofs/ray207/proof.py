from proofs.harness import FAKE_CUDA, Error, Observed, OnCuda, Proof

IDLE = Observed(
    "The worker holds a GPU, and trains on the CPU",
    lambda run: (run.value("reserved"), run.value("used")) == (1, "cpu"),
)
REFUSED = Error("Device should be CPU, got cuda:0")


def is_on_a_gpu(run):
    return run.value("used").startswith("cuda")


def has_no_gpu(run):
    return run.value("given") == "cpu"


# The hazard is that the worker stays on the CPU, so only one run of each pair is on CUDA.
MOVED = OnCuda("used", runs=["repaired"])
GIVEN = OnCuda("given", runs=["script"])

PROOFS = [
    Proof(script, symptom, repair, cured=cured, **tier)
    for script, symptom, repair, cured, on_cuda in (
        ("unmoved_model.py", IDLE, "prepared_model.py", is_on_a_gpu, MOVED),
        ("booster.py", IDLE, "booster_without_gpu.py", has_no_gpu, GIVEN),
        ("lightning_on_cpu.py", REFUSED, "lightning_without_gpu.py", has_no_gpu, GIVEN),
    )
    for tier in ({"stand_in": FAKE_CUDA}, {"gpus": 1, "on_cuda": on_cuda})
]
