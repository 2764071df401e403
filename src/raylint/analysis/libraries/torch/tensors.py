"""torch's functions, and the methods and attributes of tensors and arrays."""

from __future__ import annotations

from raylint.analysis.libraries.torch.networks import is_reduced, placed_by
from raylint.analysis.libraries.torch.replicas import note_backward
from raylint.analysis.machine.attributes import change_in_place
from raylint.analysis.machine.modules import api
from raylint.analysis.machine.operators import computed_from, device_among
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import ATTRIBUTES, models
from raylint.analysis.outside.results import opaque_result, pure_result, stamped
from raylint.analysis.trace.devices import (
    MOVES,
    cuda_is_available,
    destination,
    device_named,
    is_move,
)
from raylint.analysis.trace.logic import DIVERGENT, RANDOM
from raylint.analysis.trace.managers import open_managers
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Arguments, Call
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    NONE,
    Const,
    Device,
    Kind,
    Place,
    Seq,
    Unknown,
    Value,
    fixed,
    is_none,
    kind_of,
    made_by,
    options_of,
)
from raylint.knowledge import tensors as known
from raylint.knowledge.known import KNOWN, RANDOM_PREFIXES

_ARRAYS = (Kind.TENSOR, Kind.ARRAY)


def tensor_call(m: Machine, call: Call) -> Value | None:
    if type(call.receiver) is Unknown:
        return _method(m, call, call.receiver)
    if call.receiver is not None:
        return None
    namespace, _, name = call.name.rpartition(".")
    is_function = namespace in known.TENSOR_NAMESPACES and name[:1].islower()
    if is_function and (
        name in known.NOT_TENSOR_FUNCTIONS or name.startswith(known.NOT_TENSOR_PREFIXES)
    ):
        return None
    if is_function or call.name in known.TENSOR_CLASSES | known.CUDA_TENSOR_CLASSES:
        return _function(m, call, name)
    if call.name in known.ARRAY_MAKERS:
        array = pure_result(m, call)
        is_of_number = name.endswith("array") and kind_of(call.args.first or NONE) is Kind.NUMBER
        array.kind, array.is_scalar = Kind.ARRAY, is_of_number
        return array
    return None


def _function(m: Machine, call: Call, name: str) -> Unknown:
    args, tensor = call.args, pure_result(m, call)
    tensor.kind, tensor.device = Kind.TENSOR, device_among(args.values)
    is_new = name in known.FACTORIES or (name.endswith("Tensor") and name[0].isupper())
    requested = args.get("device")
    if call.name in known.CUDA_TENSOR_CLASSES:
        tensor.device = placed_by(m, call, Device(Place.CUDA))
    elif not is_none(requested):
        tensor.device = placed_by(m, call, device_named(requested))
    elif name in ("tensor", "as_tensor") and type(args.first) is Unknown and args.first.device:
        tensor.device = args.first.device
    elif is_new and kind_of(args.first or NONE) is not Kind.TENSOR:
        default = None if name == "from_numpy" else _default_device(m)
        tensor.device = placed_by(m, call, device_named(default) if default else Device(Place.CPU))
    tensor.is_scalar = _is_scalar(call, name, is_new)
    if m.run.side is Side.WORKER and call.name.startswith(RANDOM_PREFIXES):
        tensor.variance |= RANDOM
    return tensor


def _default_device(m: Machine) -> Value | None:
    """`with device:` sets it too."""
    managers = reversed(list(open_managers(m.context)))
    return next(filter(_may_be_a_device, managers), m.default_device)


def _may_be_a_device(manager: Value) -> bool:
    return any(
        type(each) is Device
        or made_by(each, "torch.device")
        or (type(each) is Unknown and each.made_by is None)
        for each in options_of(manager)
    )


def _is_scalar(call: Call, name: str, is_new: bool) -> bool | None:
    first = call.receiver or call.args.first or NONE
    if name in known.LOSS_FUNCTIONS or name.endswith("_loss"):
        return is_reduced(call)
    if name in known.REDUCTIONS:
        return True if len(call.args.values) == (call.receiver is None) else None
    if name in ("tensor", "as_tensor"):
        return True if kind_of(first) is Kind.NUMBER else False if type(first) is Seq else None
    if is_new:
        shapes = [each for each in call.args.positional if type(each) is Seq]
        return any(not shape.slots for shape in shapes)
    if name in known.SHAPE_KEEPING or name.endswith("_like"):
        return first.is_scalar if type(first) is Unknown else None
    return None


@ATTRIBUTES.register(KNOWN.dicts_of_tensors)
def _dict_of_tensors(m: Machine, owner: Value) -> Value:
    """It passes for a tensor, since whatever is taken from it is one."""
    return m.derive(How.PROPERTY, [owner], Kind.TENSOR, "metrics")


@models("torch.is_tensor")
def _is_tensor(m: Machine, call: Call) -> Value:
    args = Arguments([call.args.first or Unknown(), api("torch.Tensor")])
    return m.call(api("builtins.isinstance"), args, call.site)


@models("torch.nn.utils.clip_grad_norm_")
def _gradient_norm(m: Machine, call: Call) -> Value:
    norm = opaque_result(m, call)
    norm.kind, norm.is_scalar = Kind.TENSOR, True
    return norm


@models("torch.load")
def _load(m: Machine, call: Call) -> Value:
    loaded = opaque_result(m, call)
    loaded.device = placed_by(m, call, device_named(call.args.get("map_location", 1)))
    return loaded


@models("torch.device")
def _device(m: Machine, call: Call) -> Value:
    def make(name: Value) -> Value:
        device = device_named(name)
        if device is None:
            return pure_result(m, call)
        index = fixed(call.args.get("index", 1), device.index)
        term = hash((call.name, name.term, index))
        return Device(device.place, index, device.certain, term=term, site=call.site, made_by=call)

    return m.each(call.args.first or Unknown(), call.site, make)


@models("torch.cuda.is_available")
def _cuda_is_available(m: Machine, call: Call) -> Value:
    return m.boolean(cuda_is_available(m.run))


@models("torch.set_default_device", "torch.set_default_tensor_type")
def _set_default_device(m: Machine, call: Call) -> Value:
    m.default_device = call.args.first if call.name.endswith("device") else Unknown()
    return NONE


def _method(m: Machine, call: Call, tensor: Unknown) -> Value | None:
    method, is_array = call.method, tensor.kind in _ARRAYS
    if method in MOVES:
        return _moved(m, call, tensor)
    if method == "backward":
        note_backward(m, call, tensor)
        # Only a scalar tensor can be asked for this, so it has been one all along.
        if not call.args.values:
            tensor.kind, tensor.is_scalar = Kind.TENSOR, True
        return NONE
    if method in known.SHAPE_METHODS:
        answer = _about_shape(m, tensor, method, *call.args.values)
        answer.kind = Kind.NUMBER if method != "size" or call.args.values else Kind.ANY
        return answer
    if is_array and (method in known.NOT_TENSOR_METHODS or method.startswith("is_")):
        return pure_result(m, call)
    if method in ("item", "tolist", "numpy"):
        result = pure_result(m, call)
        result.kind = {"item": Kind.NUMBER, "numpy": Kind.ARRAY}.get(method, Kind.ANY)
        result.is_scalar = tensor.is_scalar if method == "numpy" else None
        result.condition = tensor.condition
        return result
    if is_array and method.endswith("_") and not method.endswith("__"):
        for value in call.args.values:
            for version in options_of(m.narrow(tensor)):
                if type(version) is Unknown:
                    change_in_place(m, version, value)
        return m.narrow(tensor)
    if method == "get" and not is_array and call.args.positional:
        entry = m.derive(How.SUBSCRIPT, [tensor, call.args.positional[0]])
        fallback = call.args.get("default", 1) or NONE
        entry.default, entry.device = fallback if type(fallback) is Const else None, tensor.device
        return entry
    if method in ("items", "values") and not is_array:
        return pure_result(m, call)
    if method in known.CHAINED_MODULE_METHODS - known.METHODS and method != "apply":
        return tensor if not call.args.values and tensor.device else None
    if not is_array and method not in known.METHODS:
        return None
    result = stamped(computed_from(m, method, [tensor, *call.args.values]), call)
    result.how, result.name, result.type_name = How.CALL, "", ""
    result.kind = Kind.TENSOR if _only_tensors_have(call, tensor) else tensor.kind
    result.device = _device_after(call, tensor, result.device)
    result.is_scalar = _is_scalar(call, method, is_new=False)
    if method in known.VIEWS:
        m.share_memory(tensor, result)
    return result


def _only_tensors_have(call: Call, receiver: Unknown) -> bool:
    if call.method in known.TENSOR_ONLY_METHODS:
        return True
    is_torchs = receiver.made_by is not None and receiver.made_by.method in known.TORCH_CONVERSIONS
    return is_torchs and call.method not in known.CHAINED_MODULE_METHODS


def _device_after(call: Call, tensor: Unknown, among_operands: Device | None) -> Device | None:
    if call.method in known.SHAPED_LIKE:
        return tensor.device
    if call.method == "type_as":
        return device_among(call.args.values)
    if call.method == "type":
        # It also takes a class such as torch.cuda.FloatTensor, which moves the tensor.
        is_dtype = (call.args.first or NONE).type_name.rpartition(".")[2].islower()
        return tensor.device if is_dtype else None
    return among_operands or tensor.device


def _moved(m: Machine, call: Call, tensor: Unknown) -> Value:
    moved = pure_result(m, call)
    moved.type_name, moved.variance = "", tensor.variance
    moved.kind, moved.is_scalar, moved.device = tensor.kind, tensor.is_scalar, tensor.device
    if is_move(call):
        moved.device = placed_by(m, call, destination(call), was=tensor.device)
    # Only a module moves in place, and only for a module would anyone drop the result.
    if call.is_dropped and tensor.kind is Kind.ANY:
        m.amend(tensor, device=moved.device)
    return moved


def _about_shape(m: Machine, tensor: Value, name: str, *arguments: Value) -> Unknown:
    """Samplers and shards give every rank batches of one size."""
    result = m.derive(How.PROPERTY, [tensor, *arguments], name=name)
    result.variance &= ~DIVERGENT
    return result


def tensor_attribute(m: Machine, value: Value, name: str) -> Value | None:
    if type(value) is Device and name in ("type", "index"):
        is_known = name == "type" and value.place is not Place.WORKER
        return (
            Const(value.place.name.lower())
            if is_known
            else m.derive(How.PROPERTY, [value], name=name)
        )
    if type(value) is not Unknown:
        return None
    is_tensor = value.kind is Kind.TENSOR
    if name == "data" and is_tensor:
        return value
    if name == "device":
        return value.device or _about_shape(m, value, name)
    if name in known.SHAPE_ATTRIBUTES and (name != "size" or value.kind is Kind.ARRAY):
        return _about_shape(m, value, name)
    is_output = name in known.OUTPUT_ATTRIBUTES and value.how is How.FORWARD
    if is_output or (is_tensor and name in known.TENSOR_ATTRIBUTES):
        part = m.derive(How.PROPERTY, [value], Kind.TENSOR, name)
        part.device, part.is_scalar = value.device, True if name == "loss" else None
        return part
    return None
