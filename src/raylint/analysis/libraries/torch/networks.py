"""`torch.nn.Module`s, and the wrappers that keep their replicas in step."""

from __future__ import annotations

from raylint.analysis.libraries.torch.replicas import note_forward
from raylint.analysis.libraries.torch.sharding import note_sharded_forward, note_sharded_method
from raylint.analysis.machine.operators import device_among
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import models
from raylint.analysis.outside.results import new_object, opaque_result, pure_result
from raylint.analysis.trace.devices import MOVES, destination, device_named, device_of, is_move
from raylint.analysis.trace.logic import DIVERGENT, FALSE, LOCAL, TRUE, Formula
from raylint.analysis.trace.members import class_member, own_method
from raylint.analysis.trace.networks import submodules
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How, Slot
from raylint.analysis.trace.values import (
    NONE,
    YES,
    Choice,
    Const,
    Device,
    Dict,
    Kind,
    Obj,
    Place,
    Seq,
    Unknown,
    Value,
    fixed,
    is_none,
    options_of,
)
from raylint.knowledge.known import makes_module
from raylint.knowledge.libraries.ray import PREPARE_MODEL
from raylint.knowledge.libraries.torch import DDP, DDP_CLASS, FSDP_CLASS, MODULE
from raylint.knowledge.tensors import CHAINED_MODULE_METHODS
from raylint.source.parsing import Site


def wrapper(m: Machine, call: Call, model: Value, type_name: str) -> Obj:
    wrapping = new_object(m, call, type_name)
    wrapping.is_module, wrapping.slots[Slot.WRAPPED] = True, model
    return wrapping


def move_to_worker(m: Machine, call: Call, model: Value) -> None:
    move_module(m, model, placed_by(m, call, Device(Place.WORKER)))


def move_module(m: Machine, model: Value, device: Device | None) -> None:
    for part in submodules(model):
        if type(part) is Obj:
            m.store(part, Slot.DEVICE, device or Unknown())


@models(DDP_CLASS, FSDP_CLASS, "torch.nn.DataParallel")
def _wrap(m: Machine, call: Call) -> Value:
    return wrapper(m, call, call.args.get("module", 0) or Unknown(), f"{call.name}()")


def is_wrapped(m: Machine, model: Obj) -> Formula:
    """When the model is a DDP wrapper: Ray wraps only if there are several workers."""
    if model.type_name != DDP:
        return FALSE
    is_rays = model.made_by is not None and model.made_by.name == PREPARE_MODEL
    return m.run.job.several if is_rays and m.run.job is not None else TRUE


def has_attribute(m: Machine, value: Value, name: str) -> Formula | None:
    """The answer to `hasattr` for what Ray adds only when there are several workers."""
    if type(value) is not Obj:
        return None
    if name == "set_epoch" and value.type_name == "torch.utils.data.DistributedSampler()":
        is_rays = value.made_by is not None and value.made_by.name.startswith("ray.")
        return m.run.job.several if is_rays and m.run.job is not None else TRUE
    if name != "module" or not value.is_module or name in value.slots:
        return None
    if value.type_name == DDP:
        return is_wrapped(m, value)
    return TRUE if Slot.WRAPPED in value.slots else FALSE


def module_attribute(m: Machine, value: Value, name: str, site: Site) -> Value | None:
    if type(value) is not Obj or not value.is_module:
        return None
    inner = value.slots.get(Slot.WRAPPED)
    if inner is not None and name == "module":
        return m.narrow(inner)
    if name == "device":
        return device_of(inner or value)
    if type(inner) is not Obj or inner.cls is None or name in ("forward", "state_dict"):
        return None
    # Whether the wrapper really passes it on is for RAY404 to say.
    if name in inner.slots or class_member(inner.cls.lineage, name) is not None:
        return m.attribute(inner, name, site)
    return None


def module_call(m: Machine, call: Call) -> Value | None:
    model, method = call.receiver, call.method
    if model is None:
        return _new_module(m, call) if makes_module(call.name) else None
    if type(model) is not Obj:
        return None
    if method in MOVES:
        # Whatever has such a method, and is not a tensor, is a module.
        model.is_module = True
        if is_move(call):
            move_module(m, model, placed_by(m, call, destination(call), was=device_of(model)))
        return model
    model.is_module = model.is_module or method in ("parameters", "named_parameters")
    if not model.is_module:
        return None
    if method in ("__call__", "forward"):
        return _forward(m, call, model)
    note_sharded_method(m, call, model)
    if method in CHAINED_MODULE_METHODS:
        return model
    if method == "register_buffer" and len(call.args.positional) > 1:
        m.store(model, fixed(call.args.positional[0], Slot.PARTS), call.args.positional[1])
        if not is_none(call.args.positional[1]):
            m.store(model, Slot.BUFFERS, YES)
        return NONE
    if method in ("append", "add_module", "extend", "__init__"):
        m.store(
            model,
            Slot.PARTS,
            m.sequence([model.slots.get(Slot.PARTS, NONE), *call.args.values], "tuple"),
        )
        return NONE
    if method in ("parameters", "named_parameters", "state_dict", "buffers"):
        contents = opaque_result(m, call)
        contents.device = device_of(model.slots.get(Slot.WRAPPED, model))
        return contents
    return None


def _new_module(m: Machine, call: Call) -> Obj:
    module = new_object(m, call, MODULE)
    module.is_module = True
    module.slots[Slot.PARTS] = m.sequence(call.args.values, "tuple")
    device = call.args.get("device") or call.args.get("map_location") or call.args.get("device_map")
    if not is_none(device):
        module.slots[Slot.DEVICE] = placed_by(m, call, device_named(device)) or Unknown()
    return module


def _forward(m: Machine, call: Call, model: Obj) -> Value:
    inner = model.slots.get(Slot.WRAPPED)
    if call.method == "__call__" or inner is not None:
        note_sharded_forward(m, call, model)
    if inner is not None:
        note_forward(m, call, model)
        has_own_code = any(type(each) is Obj for each in options_of(inner))
        output = m.call(inner, call.args, call.site) if has_own_code else pure_result(m, call)
    elif call.method == "__call__" and (forward := own_method(model, "forward")):
        output = m.call(forward, call.args, call.site)
    else:
        output = _layer_output(m, call, model)
    return _marked(m, call, model, output)


def _layer_output(m: Machine, call: Call, layer: Obj) -> Unknown:
    from_name = layer.made_by.name if layer.made_by is not None else ""
    output = pure_result(m, call)
    output.device = device_among(call.args.values)
    if from_name.rpartition(".")[0] in ("torch.nn", "timm", "torchvision.models"):
        output.kind, output.is_scalar = Kind.TENSOR, False
    if from_name.endswith("Loss") and layer.made_by is not None:
        output.is_scalar = is_reduced(layer.made_by, layer.slots.get("reduction"))
    return output


def is_reduced(loss: Call, set_later: Value | None = None) -> bool | None:
    is_hidden = loss.args.more_keywords or {"reduce", "size_average"} & set(loss.args.keywords)
    usual = Unknown() if is_hidden else Const("mean")
    reduction = fixed(set_later or loss.args.get("reduction") or usual)
    return None if reduction is None else bool(reduction != "none")


def _marked(m: Machine, call: Call, model: Obj, output: Value, depth: int = 2) -> Value:
    """The output, as one that remembers the model that gave it."""
    if type(output) is Choice:
        return m.choose((g, _marked(m, call, model, each, depth)) for g, each in output.options)
    if isinstance(output, Seq | Dict) and depth:
        parts = {k: _marked(m, call, model, v, depth - 1) for k, v in output.slots.items()}
        return type(output)(slots=parts, type_name=output.type_name, birth=m.path, site=output.site)
    if type(output) is not Unknown:
        return output
    marked = m.derive(How.FORWARD, [model, output], output.kind)
    marked.site, marked.made_by, marked.is_scalar = call.site, call, output.is_scalar
    # A module is a function of its input, even where its code could not be followed.
    marked.variance |= LOCAL | pure_result(m, call).variance & DIVERGENT
    own_device = device_of(model)
    is_on_gpu = own_device is not None and own_device.place is not Place.CPU
    marked.device = own_device if is_on_gpu and not _was_moved_to_cpu(output) else output.device
    return marked


def _was_moved_to_cpu(tensor: Unknown) -> bool:
    device = tensor.device
    is_moved = device is not None and device.made_by is not None and device.made_by.method in MOVES
    return is_moved and device is not None and device.place is Place.CPU


def placed_by(
    m: Machine, call: Call, device: Device | None, was: Device | None = None
) -> Device | None:
    """The device as the property of what this call puts there. The first move to a GPU counts."""
    if device is None:
        return None
    by_driver = m.run.side is not Side.WORKER
    if was is not None and was.place is device.place is Place.CUDA and was.by_driver == by_driver:
        return was
    return Device(
        device.place, device.index, device.certain, by_driver, site=call.site, made_by=call
    )
