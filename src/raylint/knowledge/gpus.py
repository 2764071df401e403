"""What follows from GPUs that a worker reserves, and from CUDA objects that are sent to it."""

from __future__ import annotations

from raylint.knowledge.names import under
from raylint.knowledge.versions import Target

MULTI_GPU_CALLS = (
    under("ray", "get_gpu_ids train.torch.get_devices get_runtime_context().get_accelerator_ids")
    | under("torch.nn", "DataParallel data_parallel replicate parallel_apply")
    | under("accelerate", "dispatch_model load_checkpoint_and_dispatch infer_auto_device_map")
    | {"torch.cuda.device_count", "torch.distributed.pipeline.sync.Pipe", "vllm.LLM"}
)
"""A worker that makes one of these calls may be using all of its GPUs."""
MULTI_GPU_KEYWORDS = ("device_map", "tensor_parallel_size", "devices")


def loader_rejects_several_gpus(target: Target) -> bool:
    """On these versions `get_device()` gives a list, which `prepare_data_loader` cannot use."""
    return target.since(2, 4) and not target.since(2, 10)


def cuda_object_crashes(target: Target, in_config: bool) -> bool:
    """Whether a process that sees no GPU unpickles it on its way to the workers."""
    if target.since(2, 56):
        return False
    return not target.v2_since(2, 46) or (in_config and target.since(2, 48))
