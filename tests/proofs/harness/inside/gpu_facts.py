"""Computes on each GPU, and prints what a record says of the host."""

import ctypes
import json
import platform

import torch
import torch.cuda.nccl


def driver_version():
    """From NVML, which NCCL needs too. A container may lack `nvidia-smi`."""
    nvml, version = ctypes.CDLL("libnvidia-ml.so.1"), ctypes.create_string_buffer(80)
    if nvml.nvmlInit_v2() or nvml.nvmlSystemGetDriverVersion(version, len(version)):
        raise SystemExit("NVML does not give the driver's version")
    return version.value.decode()


facts = {"python": platform.python_version(), "torch": torch.__version__, "devices": []}
for index in range(torch.cuda.device_count() if torch.cuda.is_available() else 0):
    assert torch.ones(2, device=f"cuda:{index}").sum().item() == 2
    facts["devices"].append(torch.cuda.get_device_name(index))
if facts["devices"]:
    nccl = ".".join(map(str, torch.cuda.nccl.version()))
    facts.update(driver=driver_version(), cuda=torch.version.cuda, nccl=nccl)
print(json.dumps(facts))
