"""What torch's and numpy's functions and methods give."""

from __future__ import annotations

from raylint.knowledge.library import under, words

TENSOR_NAMESPACES = frozenset(
    {"torch", "torch.nn.functional", "torch.linalg", "torch.fft", "torch.special", "torch.nn.init"}
)
TENSOR_CLASSES = under(
    "torch",
    "Tensor FloatTensor LongTensor IntTensor DoubleTensor BoolTensor HalfTensor nn.Parameter",
) | {"torch.autograd.Variable"}
CUDA_TENSOR_CLASSES = under(
    "torch.cuda", "FloatTensor LongTensor IntTensor HalfTensor DoubleTensor"
)
NOT_TENSOR_PREFIXES = ("is_", "get_", "set_", "use_", "are_", "has_")
NOT_TENSOR_FUNCTIONS = words(
    "save load device dtype no_grad enable_grad inference_mode autocast manual_seed seed numel "
    "initial_seed compile equal allclose finfo iinfo typename result_type promote_types vmap"
)
FACTORIES = words(
    "tensor as_tensor asarray from_numpy zeros ones empty full eye arange linspace logspace rand "
    "randn randint randperm normal tril_indices triu_indices hann_window hamming_window"
)
"""These make a tensor on the CPU, unless given a device."""
REDUCTIONS = words(
    "mean sum max min norm std var prod median all any argmax argmin trace count_nonzero "
    "nanmean nansum"
)
"""With no other argument, these give a scalar."""
LOSS_FUNCTIONS = words("cross_entropy binary_cross_entropy binary_cross_entropy_with_logits kl_div")
"""As do these, and any function whose name ends in `_loss`."""
SHAPE_KEEPING = words(
    "detach clone float double half bfloat16 long int bool type type_as contiguous abs sqrt exp "
    "log square pow neg sigmoid tanh relu clamp clip round sin cos isnan isinf isfinite add sub "
    "mul div requires_grad_ pin_memory copy astype"
)
METHODS = (
    REDUCTIONS
    | SHAPE_KEEPING
    | words(
        "view reshape flatten squeeze unsqueeze permute transpose t expand repeat eq ne lt le gt "
        "ge softmax log_softmax topk sort cumsum matmul masked_fill gather chunk flip roll "
        "view_as nonzero unique"
    )
)
"""Methods that are taken to be pure even when the type of their object is not known."""
TENSOR_ONLY_METHODS = words(
    "detach unsqueeze contiguous softmax log_softmax masked_fill view_as norm"
)
TORCH_CONVERSIONS = words("cpu cuda float double half long")
"""Only tensors and modules have these."""
VIEWS = words("detach view view_as squeeze unsqueeze")
"""These give a tensor that shares the memory of theirs."""
SHAPED_LIKE = words("view_as expand_as reshape_as")
"""These take nothing but a shape from their argument."""
SHAPE_METHODS = words("size dim numel nelement ndimension element_size get_device")
NOT_TENSOR_METHODS = words("keys data_ptr stride storage equal allclose tobytes register_hook")
SHAPE_ATTRIBUTES = words("shape ndim dtype size is_cuda requires_grad nbytes")
TENSOR_ATTRIBUTES = words("T mT grad real imag values indices")
OUTPUT_ATTRIBUTES = words("loss logits last_hidden_state")
"""The tensors in the output of a pretrained model."""
CHAINED_MODULE_METHODS = words(
    "train eval float double half bfloat16 requires_grad_ apply share_memory"
)


FLOAT_FACTORIES = words("zeros ones empty rand randn eye linspace")
"""Without a `dtype`, these give float32 in torch and float64 in numpy."""
DTYPE_KEEPING = words(
    "detach clone cpu cuda numpy contiguous copy abs sqrt exp log square round clamp clip sigmoid "
    "tanh relu softmax log_softmax view reshape flatten ravel squeeze unsqueeze cat stack "
    "concatenate array asarray max min amax amin"
)
AVERAGES = words("mean average median std var nanmean percentile quantile")
"""In numpy these keep a float dtype, and make float64 of any other."""
NUMPY_SCALARS = words(
    "float16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64 bool_"
)
RANDOM_ARRAYS = under("numpy.random", "rand randn random permutation")
"""These give an array if they are given anything."""
ARRAY_MAKERS = {"sklearn.metrics.confusion_matrix"} | under(
    "numpy",
    "array asarray zeros ones empty full eye identity arange linspace logspace zeros_like "
    "ones_like full_like stack concatenate vstack hstack tile repeat bincount cumsum unique diag "
    "sort argsort diff",
)
