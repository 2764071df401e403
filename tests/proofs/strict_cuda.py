"""Laid over `fake_cuda.py` to rehearse the GPU cases: it also raises what CUDA and NCCL raise.

It raises the very texts that the cases look for, so to meet one here proves nothing. That is why
only a rehearsal uses this, and why a rehearsal is never recorded.
"""

import os
import sys
import threading

import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel
from torch.overrides import TorchFunctionMode
from torch.serialization import location_tag

lenient_to = torch.Tensor.to
lenient_init = dist.init_process_group
lenient_all_reduce = dist.all_reduce
lenient_wrap = DistributedDataParallel.__init__
plain_thread = threading.Thread._bootstrap_inner

LAYERS = ("linear", "cross_entropy", "mse_loss")
backends = []


def place_of(tensor):
    return location_tag(tensor.untyped_storage())


def checked_to(tensor, *args, **kwargs):
    device = torch._C._nn._parse_to(*args, **kwargs)[0]
    if device is not None and device.type == "cuda":
        if not torch.cuda.device_count():
            raise RuntimeError("No CUDA GPUs are available")
        if (device.index or 0) >= torch.cuda.device_count():
            error = getattr(torch, "AcceleratorError", RuntimeError)
            raise error("CUDA error: invalid device ordinal")
    return lenient_to(tensor, *args, **kwargs)


class Devices(TorchFunctionMode):
    """In what the script and its layers compute, operands share a device and results stay there."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        if function is checked_to:  # torch finds it by name, though the real one was called.
            return torch._C.TensorBase.to(*args, **kwargs)
        is_scripts = sys._getframe(1).f_code.co_filename.endswith("/main.py")
        if not is_scripts and function.__name__ not in LAYERS:
            return function(*args, **kwargs)
        if function == torch.Tensor.device.__get__:
            return torch.device(place_of(args[0]))
        tensors = [each for each in (*args, *kwargs.values()) if torch.is_tensor(each)]
        places = {place_of(each) for each in tensors if each.dim() or place_of(each) != "cpu"}
        if len(places) > 1:
            raise RuntimeError(f"Expected all tensors to be on the same device: {sorted(places)}")
        place = str(kwargs.pop("device", None) or next(iter(places), "cpu"))
        result = function(*args, **kwargs)
        return result.to(place) if torch.is_tensor(result) and place_of(result) != place else result


def thread_with_devices(thread):
    with Devices():
        plain_thread(thread)


def remembering_init(backend, **kwargs):
    backends.append(backend)
    lenient_init(backend, **kwargs)


def checked_wrap(self, module, **kwargs):
    if backends == ["nccl"]:
        places = [None] * dist.get_world_size()
        dist.all_gather_object(places, place_of(next(module.parameters())))
        if len(set(places)) < len(places):
            raise dist.DistBackendError("Multiple Ranks are using the same GPU/Partition.")
    lenient_wrap(self, module, **kwargs)


def watched_all_reduce(*args, **kwargs):
    try:
        return lenient_all_reduce(*args, **kwargs)
    except RuntimeError as error:
        if backends != ["nccl"] or "Timed out" not in str(error):
            raise
        print("Watchdog caught collective operation timeout", file=sys.stderr, flush=True)
        os._exit(1)


torch.Tensor.to = checked_to
torch.Tensor.cuda = lambda tensor, device="cuda": checked_to(tensor, device)
dist.init_process_group = remembering_init
dist.all_reduce = watched_all_reduce
DistributedDataParallel.__init__ = checked_wrap
if __name__ == "worker":  # Ray runs a training function in a thread, and a mode binds only one.
    threading.Thread._bootstrap_inner = thread_with_devices
