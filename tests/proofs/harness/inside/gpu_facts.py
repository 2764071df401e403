"""Computes on each GPU, and prints what a record says of the host."""

import contextlib
import ctypes
import json
import platform

import torch
import torch.cuda.nccl


def driver_version():
    """Without NVML, a driver says only which CUDA it is for. A container may lack `nvidia-smi`."""
    with contextlib.suppress(OSError):
        nvml, version = ctypes.CDLL("libnvidia-ml.so.1"), ctypes.create_string_buffer(80)
        if not (nvml.nvmlInit_v2() or nvml.nvmlSystemGetDriverVersion(version, len(version))):
            return version.value.decode()
    number = ctypes.c_int()
    ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(number))
    return f"for CUDA {number.value // 1000}.{number.value % 1000 // 10}"


facts = {"python": platform.python_version(), "torch": torch.__version__, "devices": []}
for index in range(torch.cuda.device_count() if torch.cuda.is_available() else 0):
    assert torch.ones(2, device=f"cuda:{index}").sum().item() == 2
    facts["devices"].append(torch.cuda.get_device_name(index))
if facts["devices"]:
    nccl = ".".join(map(str, torch.cuda.nccl.version()))
    facts.update(driver=driver_version(), cuda=torch.version.cuda, nccl=nccl)
print(json.dumps(facts))
