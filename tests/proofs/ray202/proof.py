from proofs.harness import Error, Fix, OnCuda, Proof, StandIn

META = StandIn("the GPU, with a logical one and torch's `meta` device", patch="meta_device.py")
REAL = {"gpus": 1, "on_cuda": OnCuda("loss is on", runs=["repaired"])}


def computes_on(device):
    return lambda run: run.value("loss is on") == device


PROOFS = [
    Proof(script, Error(text), Fix.SAFE, cured=computes_on(device), **tier)
    for script in ("targets_on_cpu.py", "inputs_on_cpu.py", "own_dataset.py")
    for tier, device, text in (
        ({"stand_in": META}, "meta", "is not on the expected device"),
        (REAL, "cuda", "Expected all tensors to be on the same device"),
    )
]
# A CPU tensor takes a `meta` one in place without complaint, so this has no stand-in.
MISMATCH = Error("Expected all tensors to be on the same device")
PROOFS += [Proof("total_on_cpu.py", MISMATCH, "total_on_gpu.py", cured=computes_on("cuda"), **REAL)]
