from proofs.harness import FAKE_CUDA, Error, Observed, Proof

IDLE = Observed(
    "The worker holds a GPU, and trains on the CPU",
    lambda run: (run.value("reserved"), run.value("used")) == (1, "cpu"),
)
REFUSED = Error("Device should be CPU, got cuda:0")


def is_on_a_gpu(run):
    return run.value("used").startswith("cuda")


PROOFS = [
    Proof("unmoved_model.py", IDLE, "prepared_model.py", cured=is_on_a_gpu, stand_in=FAKE_CUDA),
    Proof("unmoved_model.py", IDLE, "prepared_model.py", cured=is_on_a_gpu, gpus=1),
    Proof("booster.py", IDLE, "booster_without_gpu.py", stand_in=FAKE_CUDA),
    Proof("booster.py", IDLE, "booster_without_gpu.py", gpus=1),
    Proof("lightning_on_cpu.py", REFUSED, "lightning_without_gpu.py", stand_in=FAKE_CUDA),
    Proof("lightning_on_cpu.py", REFUSED, "lightning_without_gpu.py", gpus=1),
]
