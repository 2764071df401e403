"""torch. What its functions and methods give is in `knowledge/tensors.py`."""

from __future__ import annotations

from typing import NamedTuple

from raylint.knowledge.library import Library, Parameter, Role, members, under, words

MODULE = "torch.nn.Module()"
DDP_CLASS = "torch.nn.DistributedDataParallel"
DDP = f"{DDP_CLASS}()"
INIT_PROCESS_GROUP = "torch.distributed.init_process_group"
DESTROY_PROCESS_GROUP = "torch.distributed.destroy_process_group"
IS_INITIALIZED = "torch.distributed.is_initialized"
LOADER = "torch.utils.data.DataLoader()"
LOADER_CALLS = ("torch.utils.data.DataLoader", "torchdata.StatefulDataLoader", f"{LOADER}.__init__")
DISTRIBUTED_SAMPLER = "torch.utils.data.DistributedSampler()"


class Collective(NamedTuple):
    group_position: int
    equalises: str | None = None
    """The name of its first parameter, if that is the same on every rank afterwards."""


TORCH_COLLECTIVES = {
    f"torch.distributed.{name}": collective
    for name, collective in {
        "all_reduce": Collective(2, "tensor"),
        "broadcast": Collective(2, "tensor"),
        "broadcast_object_list": Collective(2, "object_list"),
        "all_gather": Collective(2, "tensor_list"),
        "all_gather_object": Collective(2, "object_list"),
        "all_gather_into_tensor": Collective(2, "output_tensor"),
        "all_gather_single": Collective(2, "output_tensor"),
        "all_gather_coalesced": Collective(2, "output_tensor_lists"),
        "all_reduce_coalesced": Collective(2, "tensors"),
        "reduce_scatter_single": Collective(3),
        "reduce": Collective(3),
        "gather": Collective(3),
        "gather_object": Collective(3),
        "scatter": Collective(3),
        "scatter_object_list": Collective(3),
        "reduce_scatter": Collective(3),
        "reduce_scatter_tensor": Collective(3),
        "all_to_all": Collective(2),
        "all_to_all_single": Collective(4),
        "barrier": Collective(0),
        "monitored_barrier": Collective(0),
    }.items()
}

FSDP_CLASS = "torch.distributed.fsdp.FullyShardedDataParallel"
FSDP = f"{FSDP_CLASS}()"
FULLY_SHARD = "torch.distributed.fsdp.fully_shard"
DISTRIBUTED_CHECKPOINTS = under("torch.distributed.checkpoint", "save async_save load")
STATE_GETTERS = under(
    "torch.distributed.checkpoint", "get_model_state_dict get_optimizer_state_dict get_state_dict"
)
"""These gather a sharded model's state, if they are asked for all of it."""
ZERO = "torch.distributed.optim.ZeroRedundancyOptimizer()"
POINT_TO_POINT = under(
    "torch.distributed", "send recv isend irecv send_object_list recv_object_list P2POp"
)
NO_GRADIENTS = words("torch.no_grad torch.inference_mode")
MODELS_WITH_BATCH_NORM = (
    *("resnet", "resnext", "wide_resnet", "densenet", "mobilenet", "efficientnet", "shufflenet"),
    *("regnet", "mnasnet", "inception", "googlenet"),
)
"""The torchvision families whose buffers DDP broadcasts in each forward pass."""

_BARRIER = "torch.distributed.barrier"

LIBRARY = Library(
    packages={
        **dict.fromkeys(("torch", "torchvision", "torchaudio"), Role.READER),
        "torchdata": Role.HELPER,
    },
    aliases={
        **{
            module: module
            for module in under(
                "torch",
                "utils.data utils.tensorboard distributed.fsdp distributed.algorithms "
                "distributed.checkpoint distributed.optim",
            )
        },
        **dict.fromkeys(under("torch.nn", "parallel modules parameter"), "torch.nn"),
        "torch.distributed.distributed_c10d": "torch.distributed",
        "torch.distributed._composable.fsdp": "torch.distributed.fsdp",
        "torchdata": "torchdata",
    },
    star_exports=under(
        "torch.utils.data",
        "DataLoader Dataset IterableDataset TensorDataset Subset random_split DistributedSampler",
    )
    | under(
        "torch.distributed",
        "init_process_group destroy_process_group is_initialized get_rank get_world_size barrier "
        "all_reduce broadcast all_gather all_gather_object broadcast_object_list reduce gather "
        "scatter",
    )
    | under(
        "torch.nn",
        "Module Sequential Linear Conv1d Conv2d Embedding BatchNorm1d BatchNorm2d ReLU "
        "CrossEntropyLoss MSELoss Parameter DataParallel",
    ),
    rank_calls=under("torch.distributed", "get_rank get_node_local_rank get_local_rank"),
    world_size_calls=words("torch.distributed.get_world_size"),
    barriers=words(_BARRIER),
    sync_calls=frozenset({*TORCH_COLLECTIVES, DDP_CLASS} - {_BARRIER})
    | DISTRIBUTED_CHECKPOINTS
    | under(ZERO, "step consolidate_state_dict"),
    unsynced_managers=words("join Join no_sync"),
    seeders=dict.fromkeys(
        members(("torch", "torch.random"), "manual_seed set_rng_state")
        | {"torch.default_generator.manual_seed"},
        "torch",
    ),
    random_prefixes=under(
        "torch", "rand normal bernoulli multinomial poisson utils.data.random_split"
    )
    | {"torchvision.datasets.FakeData"},
    pure_prefixes=words("torch."),
    impure_prefixes=under("torch", "load save utils. optim. distributed. cuda. manual_seed"),
    module_classes=words(r"torch\.nn\.(?!(?:Parameter|UninitializedParameter|Buffer)$)[A-Z][^.]*"),
    model_makers=words(r"torch\.(?:jit|hub)\.load torchvision\.models\.(?!.*Weights)[^(]*"),
    gives_first_argument=under(
        "torch", "compile jit.script nn.SyncBatchNorm.convert_sync_batchnorm"
    ),
    holding_prefixes=words("torch.utils.data. torch.optim. torchvision.transforms."),
    plainly_pickled_prefixes=words("torch."),
    multi_gpu_calls=under("torch.nn", "DataParallel data_parallel replicate parallel_apply")
    | {"torch.distributed.pipeline.sync.Pipe"},
    file_readers={
        **dict.fromkeys(under("torch", "load jit.load"), Parameter("f", 0)),
        **dict.fromkeys(
            under(
                "torchvision.datasets",
                "ImageFolder DatasetFolder MNIST FashionMNIST KMNIST EMNIST CIFAR10 CIFAR100 "
                "SVHN STL10 ImageNet CelebA Food101 Flowers102 OxfordIIITPet CocoDetection "
                "VOCDetection VOCSegmentation",
            ),
            Parameter("root", 0),
        ),
        "torchvision.io.read_image": Parameter("path", 0),
        "torchaudio.load": Parameter("uri", 0),
    },
)
