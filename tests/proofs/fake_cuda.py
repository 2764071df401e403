"""A stand-in for CUDA, so that one script serves both tiers.

A process sees the GPUs that Ray lists in its `CUDA_VISIBLE_DEVICES`, as it would on a real host.
Moving a tensor to one copies it in main memory and tags the copy's storage; the tag is pickled as a
real device is, and `torch.serialization.location_tag` reads it. NCCL is replaced by gloo. Nothing
of Ray is patched, and the check that refuses to unpickle without a GPU is torch's own.
"""

import contextlib
import os

import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel

real_to = torch.Tensor.to
real_clone = torch.UntypedStorage.clone
real_init_process_group = dist.init_process_group
real_wrap = DistributedDataParallel.__init__

current_index = 0
tagged = {}


def device_count():
    return len([gpu for gpu in os.environ["CUDA_VISIBLE_DEVICES"].split(",") if gpu])


def set_device(device):
    global current_index
    current_index = torch.device(device).index


def tag(storage, device):
    index = current_index if device.index is None else device.index
    # Holding the storage keeps its address from being used again.
    tagged[storage.data_ptr()] = f"cuda:{index}", storage
    return storage


def tag_of(storage):
    return tagged.get(storage.data_ptr(), [None])[0]


def restore(storage, location):
    if location.startswith("cuda"):
        return tag(storage, torch.serialization._validate_device(location, "cuda"))
    return None


def to(tensor, *args, **kwargs):
    device, dtype, *_ = torch._C._nn._parse_to(*args, **kwargs)
    if device is None or device.type != "cuda":
        return real_to(tensor, *args, **kwargs)
    copy = real_to(tensor, dtype or tensor.dtype, copy=True)
    tag(copy.untyped_storage(), device)
    return copy


def clone(storage):
    """A deep copy, such as Tune makes of a config, stays on its device."""
    copy, location = real_clone(storage), tag_of(storage)
    return tag(copy, torch.device(location)) if location else copy


def init_process_group(backend, **kwargs):
    real_init_process_group("gloo", **kwargs)


def wrap(self, module, device_ids=None, output_device=None, **kwargs):
    real_wrap(self, module, **kwargs)


torch.cuda.device_count = device_count
torch.cuda.is_available = lambda: device_count() > 0
torch.cuda.set_device = set_device
torch.cuda.Stream = lambda device: None
torch.cuda.stream = torch.cuda.device = contextlib.nullcontext
torch.Tensor.to = to
torch.Tensor.cuda = lambda tensor, device="cuda": to(tensor, device)
torch.UntypedStorage.clone = clone
torch.serialization.register_package(0, tag_of, restore)
dist.init_process_group = init_process_group
DistributedDataParallel.__init__ = wrap
