"""Facts about training with torch: samplers, datasets, seeds, and what keeps replicas alike."""

from __future__ import annotations

from raylint.knowledge.library import under, words

DEFAULT_SAMPLER = "torch.utils.data.Sampler()"
"""Stands for the sampler that a `DataLoader` makes for itself."""
SEQUENTIAL_SAMPLER = "torch.utils.data.SequentialSampler()"
WHOLE_DATASET_SAMPLERS = frozenset(
    {DEFAULT_SAMPLER, SEQUENTIAL_SAMPLER, "torch.utils.data.RandomSampler()"}
)

MAP_STYLE_DATASETS = (
    *("torch.utils.data.TensorDataset", "torch.utils.data.Subset", "torch.utils.data.random_split"),
    *("torch.utils.data.ConcatDataset", "torch.utils.data.StackDataset", "torchvision.datasets."),
    *("torchaudio.datasets.", "datasets.load_from_disk", "datasets.Dataset.", "torch.load"),
)
"""How the names of the calls that give one begin."""

BACKWARD_FUNCTIONS = frozenset({"ray.train.torch.backward", "torch.autograd.backward"})
OPTIMIZER_WORDS = ("optim", "schedul", "adam", "sgd", "lion", "lamb", "adafactor")
"""An outside call with one of these in its name reads weights, and shares none."""
SHARING_WORDS = words(
    "distrib allreduce all_reduce sync gossip decentral federat shard parallel localsgd diloco"
)
"""Unless it has one of these too."""
SHARES_TENSORS = (
    *("torch.distributed.", "ray.util.collective.", "ray.train.collective.", "ray.put"),
    "torch.nn.DistributedDataParallel().__init__",
)
"""How the names begin of the calls that can carry a tensor to another rank, or arrange to."""
ONLY_SAVES = frozenset({"save", "async_save", "get_state_dict", "get_model_state_dict"})
"""The last names of those among them that change no rank's weights."""
GRADIENT_HOOKS = words(
    "register_hook register_post_accumulate_grad_hook register_full_backward_hook "
    "register_step_pre_hook register_step_post_hook"
)
MODEL_PARALLELISM = ("torch.distributed.tensor.", "torch.distributed.pipelining.", "megatron.")
"""With these, several ranks are meant to see the same batch."""
LOCAL_WRAPPER = "torch.nn.DataParallel()"
"""It spreads a batch over one process's GPUs, and knows nothing of the other workers."""

MODELS_WITHOUT_DEVICE = ("torch.nn.", "torchvision.models.", "timm.")
"""Unlike those of the frameworks, these have no `device` attribute."""
_WRAPPER_MEMBERS = """
    forward train eval to cpu cuda xpu ipu mtia to_empty type float double half bfloat16 apply
    zero_grad parameters named_parameters buffers named_buffers children named_children modules
    named_modules state_dict load_state_dict get_extra_state set_extra_state extra_repr
    requires_grad_ training get_submodule set_submodule get_parameter get_buffer add_module
    share_memory compile T_destination call_super_init dump_patches
    module device device_ids device_type device_mesh output_device dim is_multi_device_module
    no_sync join join_hook join_device join_process_group scatter gather to_kwargs logger reducer
    process_group static_graph find_unused_parameters gradient_as_bucket_view mixed_precision
    broadcast_buffers forward_sync_buffers modules_buffers named_module_buffers
    will_sync_module_buffers broadcast_bucket_size bucket_bytes_cap bucket_bytes_cap_default
    bucket_bytes_cap_list batched_grad_copy parameters_to_ignore require_backward_grad_sync
    require_forward_param_sync skip_all_reduce_unused_params use_side_stream_for_tensor_copies
    num_iterations
"""
WRAPPER_MEMBERS = frozenset(_WRAPPER_MEMBERS.split())
"""What DDP has of its own, besides the names that start with `register_` or `_`."""

PRETRAINED_MEMBERS = words("config save_pretrained resize_token_embeddings dtype generate")
"""What is often asked of a model that `from_pretrained` gave."""

TORCH, NUMPY = "torch", "numpy"
RANDOM_SPLIT = "torch.utils.data.random_split"
SKLEARN_SPLITS = under("sklearn.model_selection", "train_test_split _split.train_test_split")
RANDOM_FILLS = frozenset({"normal_", "uniform_", "random_", "bernoulli_", "exponential_"})
SEEDING_WORDS = ("seed", "determinis")
"""Any other library's call with one of these in its name is taken to set every generator."""

TAKES_LOCK = frozenset({"acquire", "flock", "lockf", "enter_context"})
PRIVATE_FOLDERS = under("tempfile", "mkdtemp TemporaryDirectory") | {"os.getpid"}
"""A folder whose name comes from one of these is one worker's own."""

PLATEAU_SCHEDULER = "torch.optim.lr_scheduler.ReduceLROnPlateau"
OPTIMIZER_STATE = words("param_groups state_dict get_last_lr _last_lr")
"""The members of an optimizer or scheduler through which a learning rate is read."""
PARAMETER_GETTERS = ("parameters", "named_parameters")
SELECTIVE_SAMPLERS = under(
    "torch.utils.data", "WeightedRandomSampler() SubsetRandomSampler() BatchSampler()"
)
ROW_GETTERS = words("take take_all to_dict to_list tolist to_numpy")
"""The methods of a dataset or frame that give its rows as something that can be indexed."""
SUMMARIES = words(
    "count schema columns unique nunique value_counts bincount aggregate groupby fit stats "
    "mean std var sum min max median quantile percentile describe next take_batch"
)
"""The last names of the calls that give figures about rows, or a sample, and not the rows."""
BATCH_SAMPLER_REFUSED_FROM = (2, 61)
REDUCE = "torch.distributed.reduce"
BLANKS = words("zeros_like empty_like ones_like full_like new_zeros new_empty new_ones new_full")
"""These take only its shape from a tensor."""
DATASET_VIEWS = words("shard select shuffle map filter with_format with_transform remove_columns")
"""The methods of a dataset that give another of the same kind."""
