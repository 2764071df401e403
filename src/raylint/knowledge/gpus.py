"""What follows from GPUs that a worker reserves, and from CUDA objects that are sent to it."""

from __future__ import annotations

import re

from raylint.knowledge.library import under, words
from raylint.knowledge.versions import Target

MULTI_GPU_KEYWORDS = ("tensor_parallel_size", "devices")
DEVICE_KEYS = ("device", "gpu_id")
"""Those of a booster's parameters that choose its GPU."""

STARTS_OTHER_CODE = (
    *("subprocess.", "os.system", "os.popen", "os.exec", "os.spawn", "os.fork", "runpy."),
    *("torch.multiprocessing.spawn", "torch.multiprocessing.start_processes", "joblib.Parallel"),
    *("torch.distributed.run.", "torch.distributed.launcher.", "threading.Thread"),
    *("concurrent.futures.", "asyncio.create_subprocess"),
    *(
        f"{package}.{name}"
        for package in ("multiprocessing", "torch.multiprocessing")
        for name in ("Process", "Pool", "get_context().P")
    ),
)
"""How the names of such calls begin."""
NO_GPU_WORK = words(
    "apt apt-get aws az cat cd chmod chown cp curl date df du echo free gcloud git grep gsutil "
    "gunzip gzip head hostname huggingface-cli ibstat ibv_devinfo ifconfig ip ln ls lscpu mkdir "
    "mount mv nproc nvidia-smi pip pwd rclone rm rsync s5cmd setfacl sleep tail tar tee touch true "
    "uname unzip wc wget which whoami zip"
)
"""Commands that a worker runs for other ends."""

NEEDS_CUDA = under(
    "torch.cuda",
    "set_device current_device synchronize init get_device_name get_device_properties "
    "current_stream mem_get_info Stream",
)
"""These raise in a process that sees no GPU."""
ONLY_NAMES_A_DEVICE = ("torch.amp.", "torch.cuda.amp.", "torch.autocast", "torch.device")
"""These take `device="cuda"` without using a GPU."""
CHOOSES_A_DEVICE = under("torch", "cuda.set_device cuda.device set_default_device")
ONLY_ASKS_ABOUT_A_DEVICE = (
    *ONLY_NAMES_A_DEVICE,
    *under("torch.cuda", "get_ memory max_memory mem_get reset_ utilization"),
)
SPREADING_MAPS = ("auto", "balanced", "balanced_low_0")
"""The values of `device_map` that put a part of the model on each visible GPU."""
HIDES_OTHER_GPUS = ("TRAIN_ENABLE_SHARE_CUDA_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES")
LIKELY_WHOLE_NODE = 4
"""A worker with this many GPUs is taken to have its node to itself."""
NEEDS_NO_GPU = (
    *under("torch.cuda", "is_available device_count manual_seed empty_cache get_device_name"),
    "ray.get_gpu_ids",
)
CPU_PACKAGES = words("pyarrow polars PIL boto3 s3fs fsspec h5py datasets joblib")
"""Those of which raylint knows only that they use no GPU."""
CPU_SETTINGS = ("cpu", "hist", "approx", "exact", "auto")
"""What a booster's device or method may be without asking for a GPU."""
GPU_NAMES = ("gpu", "cuda")
"""The values of a framework's keyword that demand a GPU."""

ELEMENTWISE = frozenset(
    {
        *("add", "sub", "subtract", "mul", "multiply", "div", "divide", "pow", "eq", "ne", "lt"),
        *("le", "gt", "ge", "maximum", "minimum", "where", "lerp", "isclose", "logical_and"),
        *("logical_or", "logical_xor", "masked_fill", "add_", "sub_", "mul_", "div_"),
        "masked_fill_",
    }
)
"""Functions and methods whose tensors must share a device, unless they have no dimensions."""
SAME_DEVICE = frozenset(
    {
        *("matmul", "mm", "bmm", "mv", "dot", "outer", "einsum", "linear", "cat", "concat"),
        *("concatenate", "stack", "hstack", "vstack", "cdist", "cosine_similarity"),
        *("pairwise_distance", "equal", "allclose"),
    }
)
"""Those whose tensors must share a device in any case, as must those of a loss."""
LOSSES_WITH_CPU_ARGUMENTS = ("ctc_loss", "CTCLoss")
LOSS_WEIGHTS = ("weight", "pos_weight")
GIVES_DIMENSIONS = frozenset(
    {
        *("view", "reshape", "view_as", "flatten", "unsqueeze", "expand", "repeat", "permute"),
        *("transpose", "one_hot", "cat", "stack"),
    }
)

_RESOURCE = re.compile(r"(?:n|num|numberof)?(cpu|gpu|tpu|memory)s?(?:count|perworker)?")


def resource_meant(key: str) -> str | None:
    """Ray's own name for the resource, if the key is another way to write it."""
    match = _RESOURCE.fullmatch(re.sub(r"[-_\s]", "", key.lower()))
    name = match and (match[1] if match[1] == "memory" else match[1].upper())
    return name if name != key else None


def is_nccl(backend: str) -> bool:
    """A backend is one name, or a list such as "cpu:gloo,cuda:nccl"."""
    return not {"nccl", "cuda:nccl"}.isdisjoint(backend.lower().split(","))


def loader_rejects_several_gpus(target: Target) -> bool:
    """On these versions `get_device()` gives a list, which `prepare_data_loader` cannot use."""
    return target.since(2, 4) and not target.since(2, 10)


def hides_unreserved_gpus(target: Target) -> bool:
    """Whether a process that reserves no GPU sees none."""
    return not target.since(2, 56)


def cuda_object_crashes(target: Target, in_config: bool) -> bool:
    """Whether a process that sees no GPU unpickles it on its way to the workers."""
    if not hides_unreserved_gpus(target):
        return False
    return not target.v2_since(2, 46) or (in_config and target.since(2, 48))
