"""Whether a call can be left out, or made again, without changing anything."""

from __future__ import annotations

from collections import defaultdict

import libcst as cst

from raylint.analysis.syntax.lexical import FileNames
from raylint.analysis.trace.runs import Program, Run, once_per_run
from raylint.analysis.trace.steps import Call, Frame
from raylint.analysis.trace.values import Class, Function, Partial, Unknown, Value, options_of
from raylint.knowledge.known import KNOWN
from raylint.knowledge.libraries.ray import GET_DEVICE
from raylint.knowledge.libraries.torch import IS_INITIALIZED
from raylint.knowledge.library import under, words
from raylint.source.tree import dotted_name, walk

_READING = (
    under("os", "getenv environ.get environ.__getitem__ environ.__contains__ fspath getcwd")
    | under("builtins", "int float str bool len min max abs round sum dict list tuple isinstance")
    | words("dict.get datetime.timedelta ray.train.get_context tempfile.gettempdir")
    | under("torch", "device cuda.is_available cuda.device_count cuda.current_device")
    | {GET_DEVICE, IS_INITIALIZED, *KNOWN.rank_calls, *KNOWN.world_size_calls}
)
_BUILDING = (
    under("builtins", "set frozenset bytearray range sorted reversed zip enumerate super")
    | under("dict", "copy items keys values")
    | under("torch", "tensor zeros ones empty full arange eye linspace")
    | under("numpy", "array asarray zeros ones empty full arange eye linspace")
    | words("copy.copy copy.deepcopy list.copy dataclasses.field argparse.Namespace")
    | words("types.SimpleNamespace functools.partial pathlib.Path builtins.dict.fromkeys")
)
"""These make a new object and touch nothing else, as do the classes of `collections` and Ray."""
_INITIALISERS = ("__init__", "model_post_init")


def only_reads(call: Call) -> bool:
    """False wherever that is not known."""
    if call.name in _READING or call.name.startswith(("os.path.", "math.", "str.")):
        return not any(each.type_name == "generator" for each in call.args.values)
    return call.method in ("get", "item") and type(call.receiver) is Unknown


@once_per_run
def calls_by_node(run: Run) -> dict[cst.CSTNode | None, list[Call]]:
    found: dict[cst.CSTNode | None, list[Call]] = defaultdict(list)
    for call in run.calls():
        found[call.site.node].append(call)
    return dict(found)


def may_have_effect(program: Program, names: FileNames, node: cst.CSTNode) -> bool:
    """For a call, its arguments apart. The project's functions are looked into."""
    if not isinstance(node, cst.Call):
        return True
    made = [(run, call) for run in program.all_runs() for call in calls_by_node(run).get(node, ())]
    if made:
        return any(_has_effect(run, call) for run, call in made)
    plain = dotted_name(node.func) or "."
    is_builtin = "." not in plain and not names.bindings(plain, node)
    name = f"builtins.{plain}" if is_builtin else names.written_name(node.func) or ""
    return name not in _READING and not _only_builds(name)


def _only_builds(name: str) -> bool:
    is_class = name.rpartition(".")[2][:1].isupper() and "()" not in name
    is_plain_class = name.startswith("collections.") or (name.startswith("ray.") and is_class)
    return name in _BUILDING or is_plain_class


def _has_effect(run: Run, call: Call) -> bool:
    if not all(map(_is_followed, options_of(call.callee))):
        is_inherited = (call.method or call.name.rpartition(".")[2]) in _INITIALISERS
        return not (only_reads(call) or _only_builds(call.name) or is_inherited)
    frames = [frame for frame in run.frames if frame.call is call]
    if not frames and type(call.callee) is not Class:
        return True
    inner = (each for each in run.calls() if each.frame in frames)
    return any(map(_writes_outside, frames)) or any(_has_effect(run, each) for each in inner)


def _is_followed(callee: Value) -> bool:
    return isinstance(callee.callee if type(callee) is Partial else callee, Function | Class)


def _writes_outside(frame: Frame) -> bool:
    if frame.function is None:
        return True
    is_constructor = frame.function.name in ("__init__", "__post_init__")
    for node in walk(frame.function.node.body):
        target = getattr(node, "target", None)
        if isinstance(node, cst.Global | cst.Nonlocal) or isinstance(target, cst.Subscript):
            return True
        if isinstance(target, cst.Attribute) and not (
            is_constructor and dotted_name(target.value) == "self"
        ):
            return True
    return False
