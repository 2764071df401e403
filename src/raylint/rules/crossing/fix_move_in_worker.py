"""Leaves a captured tensor or module on the CPU, and moves it to the GPU in the worker."""

from __future__ import annotations

from collections import defaultdict

import libcst as cst

from raylint.analysis.queries.effects import calls_by_node
from raylint.analysis.queries.unseen import has_escaped
from raylint.analysis.syntax.scopes import free_names, names_in
from raylint.analysis.trace.runs import Capture, Job, Program, Run, Side
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import (
    Device,
    Function,
    Obj,
    Seq,
    Unknown,
    Value,
    fixed,
    is_none,
    options_of,
)
from raylint.findings import Fix
from raylint.fixing.editor import Editor, is_preamble
from raylint.fixing.imports import name_for
from raylint.fixing.in_place import writes_to
from raylint.fixing.plan import CannotFix
from raylint.fixing.readers import readers_of
from raylint.knowledge.known import RANDOM_PREFIXES
from raylint.knowledge.libraries.ray import GET_DEVICE, PREPARE_MODEL
from raylint.rules.crossing.placement import (
    Placement,
    Use,
    can_be_moved,
    is_computed_with,
    reads_of,
)
from raylint.source.tree import walk


def move_in_worker(
    editor: Editor, program: Program, driver: Run, job: Job, placement: Placement
) -> Fix:
    worker, call = job.run, placement.call
    if worker is None or job.is_tuning or worker.gaps:
        raise CannotFix("not every use of it on the other side is known")
    repeats = [each for run in (driver, worker) for each in run.calls() if each.site == call.site]
    if repeats != [call] or call.args.get("requires_grad"):
        raise CannotFix("the same call places other objects, or one that is trained")
    if not is_none(call.args.get("generator")):
        raise CannotFix("its generator is tied to the device")
    if call.name.startswith(RANDOM_PREFIXES) and any("seed" in c.name for c in driver.calls()):
        editor.doubt("the same seed gives other numbers on the CPU")
    _keep_on_cpu(editor, call)
    for capture in placement.captures:
        _move_on_use(editor, job, worker, capture)
    if is_computed_with(driver, placement):
        editor.doubt("the driver computes with it too, and would do so on the CPU")
    values = {capture.value for capture in placement.captures}
    for reader in readers_of(editor, program, values.__contains__):
        if reader.frame is None and not reader.only_shows_it:
            editor.doubt(reader.reason)
    return editor.safe("keep it on the CPU, and move it to get_device() in the worker")


def _keep_on_cpu(editor: Editor, call: Call) -> None:
    node = call.site.node
    if not isinstance(node, cst.Call):
        raise CannotFix
    editor.means_to_drop(node)
    if call.method in ("to", "cuda") and isinstance(node.func, cst.Attribute):
        device = call.argument_node("device", 0)
        others = [each for each in node.args if each is not device]
        converts = any(not each.keyword or each.keyword.value != "non_blocking" for each in others)
        if converts and device is not None and call.method == "to":
            editor.replace(device.value, editor.quoted("cpu"))
        elif converts:
            raise CannotFix
        elif (
            call.is_dropped and isinstance(node.func.value, cst.Name | cst.Attribute)
        ) or _is_self_assignment(editor, node, node.func.value):
            editor.remove_statement(call.site.statement.node)
        else:
            editor.replace_text(
                editor.file.outer_extent(node.func.value)[1], editor.file.extent(node)[1], ""
            )
    elif (argument := call.argument_node("device")) is not None:
        editor.remove_argument(node, argument)
    elif (argument := call.argument_node("map_location", 1)) is not None:
        editor.replace(argument.value, editor.quoted("cpu"))
    else:
        raise CannotFix


def _is_self_assignment(editor: Editor, move: cst.Call, moved: cst.BaseExpression) -> bool:
    statement = editor.file.parent(move)
    if not isinstance(statement, cst.Assign) or len(statement.targets) != 1:
        return False
    return statement.targets[0].target.deep_equals(moved)


def _move_on_use(editor: Editor, job: Job, worker: Run, capture: Capture) -> None:
    if any(map(_hides_its_contents, capture.holders)) or not can_be_moved(capture.value):
        raise CannotFix("it is used through another object, where it cannot be moved")
    if type(capture.value) is Unknown:
        _require_unchanged(editor, worker, capture.value)
    by_function: dict[cst.CSTNode, dict[cst.CSTNode, Use]] = defaultdict(dict)
    for use in reads_of(worker, capture.value):
        if use.frame.function is not None and _is_first_hand(editor, use, capture):
            by_function[use.frame.function.node][use.site.node] = use
    # A use that was not seen to run would be left with the object on the CPU.
    seen = {node for uses in by_function.values() for node in uses}
    functions = (each.value for each in job.captures if type(each.value) is Function)
    written = (use for each in functions for use in free_names(each.node))
    if not seen or any(use.value == capture.name and use not in seen for use in written):
        raise CannotFix("not every use of it in the worker was seen to run")
    for function, uses in by_function.items():
        needing = [use for use in uses.values() if not _moves_itself(editor, worker, use)]
        if needing:
            editor.only_for(Side.WORKER, function)
            _move_within(editor, function, needing, is_module=type(capture.value) is Obj)


def _require_unchanged(editor: Editor, worker: Run, tensor: Unknown) -> None:
    """A moved tensor is a copy, so a write to it would be lost, whichever function makes it."""
    reads = (editor.of(use.site.file) for use in reads_of(worker, tensor))
    nodes = (use.site.node for use in reads_of(worker, tensor))
    if any(writes_to(worker, tensor)) or any(map(_is_written_through, reads, nodes)):
        raise CannotFix("the worker writes to it, and would write to a copy")
    if has_escaped(worker, [tensor]):
        editor.doubt("the worker hands it to code that may write to it")


def _hides_its_contents(holder: Value) -> bool:
    """Whether what it holds can be used without being named, as by a loop or by torch."""
    return type(holder) is Seq or (type(holder) is Obj and holder.cls is None)


def _is_first_hand(editor: Editor, use: Use, capture: Capture) -> bool:
    """False for a local variable or parameter, which is given the object by an earlier use."""
    node, function = use.site.node, use.frame.function
    if isinstance(node, cst.Name) and function is not None:
        is_local = node.value in names_in(function.node).bindings
        is_argument = (
            capture.name == node.value and use.frame.caller and not use.frame.caller.function
        )
        is_default = function.defaults.get(node.value) is capture.value
        if is_local and not is_argument and not is_default:
            return False
    if use.site.file is not editor.file:
        raise CannotFix
    return True


def _moves_itself(editor: Editor, worker: Run, use: Use) -> bool:
    parent = editor.file.parent(use.site.node)
    if isinstance(parent, cst.Attribute):
        calls = calls_by_node(worker).get(editor.file.parent(parent), ())
        is_move = bool(calls) and all(map(_names_a_device, calls))
        return parent.attr.value in ("cuda", "cpu") or (parent.attr.value == "to" and is_move)
    call = editor.file.parent(parent) if isinstance(parent, cst.Arg) else None
    callee = use.frame.values.get(call.func) if isinstance(call, cst.Call) else None
    return callee is not None and callee.type_name == PREPARE_MODEL


def _names_a_device(call: Call) -> bool:
    """`.to` may as well be given a dtype alone."""
    devices = options_of(call.args.get("device", 0))
    return bool(devices) and all(
        type(each) is Device or type(fixed(each)) is str or "device" in getattr(each, "name", "")
        for each in devices
    )


def _move_within(editor: Editor, function: cst.CSTNode, uses: list[Use], is_module: bool) -> None:
    nodes = [use.site.node for use in uses]
    if isinstance(function, cst.FunctionDef) and all(isinstance(node, cst.Name) for node in nodes):
        calls = {use.frame.call for use in uses}
        is_called_once = len(calls) == 1 and not any(call and call.context.loops for call in calls)
        name = editor.source(nodes[0]).strip("() ")
        if is_module or is_called_once:
            move = f"{name}.to({name_for(editor, GET_DEVICE, _first_work(function))}())"
            local = None if is_module else editor.fresh_name(f"{name.lower()}_on_device")
            editor.insert_at_top(function.body, f"{local} = {move}" if local else move)
            for node in nodes if local else ():
                editor.replace(node, local or name)
            return
    for node in nodes:
        if isinstance(node, cst.BaseExpression):
            editor.append_call(node, f".to({name_for(editor, GET_DEVICE, node)}())")


def _first_work(function: cst.FunctionDef) -> cst.CSTNode:
    return next((each for each in function.body.body if not is_preamble(each)), function)


def _is_written_through(editor: Editor, node: cst.CSTNode) -> bool:
    """Or trained, which only a leaf can be."""
    parent = editor.file.parent(node)
    if isinstance(parent, cst.Attribute):
        return parent.attr.value.endswith("_") or parent.attr.value in ("grad", "data")
    statement = editor.file.statement_of(node)
    targets = getattr(statement, "targets", None) or [getattr(statement, "target", None)]
    is_simple = isinstance(statement, cst.BaseSmallStatement)
    return is_simple and any(node in walk(target) for target in targets if target is not None)
