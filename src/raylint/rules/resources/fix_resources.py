"""Changes what a job's workers reserve."""

from __future__ import annotations

import re
from collections.abc import Sequence

import libcst as cst

from raylint.analysis.syntax.scopes import parameters_of
from raylint.analysis.trace.runs import Job, Program
from raylint.analysis.trace.values import Dict, Obj, Value, made_by, options_of
from raylint.findings import Fix
from raylint.fixing.editor import Editor
from raylint.fixing.imports import name_for
from raylint.fixing.members import is_handed_on, member_uses
from raylint.fixing.plan import CannotFix
from raylint.fixing.readers import readers_of
from raylint.knowledge.libraries.ray import SCALING_CONFIGS
from raylint.rules.resources.gpus import GpuEntry, Misspelling, misspelled_resources
from raylint.source.syntax import without_prose

_READ_ELSEWHERE = "other code may read the same resources"
_RESOURCE_MEMBERS = r"\w*(?:resources|[cg]pus)\w*_worker|total_resources|as_placement_group_factory"
_ABOUT_RESOURCES = rf"(?<!\bargs)\.\s*(?:{_RESOURCE_MEMBERS})\b"


def reserve_one_gpu(editor: Editor, program: Program, job: Job, entry: GpuEntry) -> Fix:
    node = entry.site.node
    literal = node.value if isinstance(node, cst.DictElement | cst.Arg) else None
    if not isinstance(literal, cst.Integer | cst.Float):
        raise CannotFix("the count is not a literal")
    display = editor.file.parent(node)
    if display is None or not _only_reserves(editor, display):
        raise CannotFix(_READ_ELSEWHERE)
    _doubt_readers(editor, program, options_of(job.resources))
    editor.only_if_unread(_ABOUT_RESOURCES)
    for file in {editor.file, program.file}:
        if re.search(_ABOUT_RESOURCES, without_prose(file.text)):
            editor.doubt("the count is read back from the config, so other numbers would change")
    editor.replace(literal, "1")
    return editor.safe("reserve one GPU for each worker")


def _doubt_readers(editor: Editor, program: Program, resources: Sequence[Value]) -> None:
    """They can be read back from the config, or from a dict of its arguments."""

    sites = {each.site for each in resources if each.site is not None}

    def holds_them(value: Value | None) -> bool:
        return any(type(each) is Dict and each.site in sites for each in options_of(value))

    def is_arguments(value: Value) -> bool:
        return type(value) is Dict and holds_them(value.slots.get("resources_per_worker"))

    configs = [
        call
        for run in program.all_runs()
        for call in run.calls(*SCALING_CONFIGS)
        if holds_them(call.args.get("resources_per_worker"))
    ]
    for reason in member_uses(editor, program, configs, _RESOURCE_MEMBERS):
        editor.doubt(reason)
    for reader in readers_of(editor, program, holds_them, _ABOUT_RESOURCES):
        is_set = reader.parent is not None and isinstance(
            reader.site.file.parent(reader.parent), cst.AssignTarget
        )
        is_looked_into = isinstance(
            reader.parent, cst.Subscript | cst.Attribute | cst.For | cst.CompFor
        )
        if is_handed_on(reader) or (is_looked_into and not is_set):
            editor.doubt(reader.reason)
    for reader in readers_of(editor, program, is_arguments):
        if is_handed_on(reader):
            editor.doubt(reader.reason)


def respell_resource(editor: Editor, program: Program, misspelling: Misspelling) -> Fix:
    resources, key = misspelling.resources, misspelling.key.node
    rivals = [each for each in misspelled_resources(resources) if each.meant == misspelling.meant]
    if misspelling.meant in resources.slots or len(rivals) > 1:
        raise CannotFix(f'"{misspelling.meant}" would be given twice')
    display = editor.file.parent(misspelling.entry.node)
    if isinstance(misspelling.entry.node, cst.Subscript) and resources.site is not None:
        is_also_in_display = misspelling.written in resources.site.source
        is_usable = resources.site.file is editor.file and not is_also_in_display
        display = resources.site.node if is_usable else None
    if display is None or not _only_reserves(editor, display):
        raise CannotFix(_READ_ELSEWHERE)
    _doubt_readers(editor, program, [resources])
    if isinstance(misspelling.entry.node, cst.Arg):
        editor.replace(key, misspelling.meant)
    elif isinstance(key, cst.SimpleString):
        editor.replace(key, f"{key.prefix}{key.quote}{misspelling.meant}{key.quote}")
    else:
        raise CannotFix
    return editor.safe(f'write "{misspelling.meant}"')


def request_gpus(editor: Editor, job: Job, has_gpu_entry: bool) -> Fix:
    scaling, call = job.scaling, made_by(job.scaling, *SCALING_CONFIGS)
    if scaling is None:
        _add_scaling_config(editor, job)
        return editor.unsafe("give the worker a GPU")
    if call is None or not isinstance(call.site.node, cst.Call):
        raise CannotFix
    if type(scaling) is not Obj or "use_gpu" in scaling.slots:
        raise CannotFix
    argument = call.argument_node("use_gpu")
    if argument is not None:
        editor.replace(_literal_false(editor, argument.value), "True")
    elif "use_gpu" in call.args.keywords:
        raise CannotFix
    else:
        editor.add_keyword(call.site.node, "use_gpu=True")
    return (editor.safe if has_gpu_entry and argument is None else editor.unsafe)(
        "set use_gpu=True"
    )


def _add_scaling_config(editor: Editor, job: Job) -> None:
    call = job.call
    if call is None or call.site != job.site or not isinstance(node := call.site.node, cst.Call):
        raise CannotFix
    # Another caller may put a scaling_config of its own into a `**`.
    if any(argument.star for argument in node.args):
        raise CannotFix
    home = "ray.train" if job.target.since(2, 7) else "ray.air"
    config = name_for(editor, f"{home}.ScalingConfig", node)
    editor.add_keyword(node, f"scaling_config={config}(use_gpu=True)")


def _literal_false(editor: Editor, node: cst.BaseExpression) -> cst.CSTNode:
    """The `False` that the node is, or that was given to a variable which only the node reads."""
    if not isinstance(node, cst.Name):
        raise CannotFix
    if node.value == "False":
        return node
    bindings = editor.names.bindings(node.value, node)
    statement = editor.file.statement_of(bindings[0]) if len(bindings) == 1 else None
    value = statement.value if isinstance(statement, cst.Assign | cst.AnnAssign) else None
    if value is None or editor.source(value) != "False" or _variable_given(editor, value) is None:
        raise CannotFix
    scope = next(editor.names.scopes_around(value))
    if list(editor.names.uses(node.value, scope)) != [node]:
        raise CannotFix(f"other code reads `{node.value}` too")
    if scope is editor.file.module:
        editor.only_if_unread(rf"\b{re.escape(node.value)}\b")
    return value


def _variable_given(editor: Editor, value: cst.CSTNode) -> str | None:
    """The one name to which the expression is assigned."""
    parent = editor.file.parent(value)
    targets = [each.target for each in parent.targets] if isinstance(parent, cst.Assign) else []
    targets += [parent.target] if isinstance(parent, cst.AnnAssign) else []
    return targets[0].value if len(targets) == 1 and isinstance(targets[0], cst.Name) else None


def _parameter_given(editor: Editor, argument: cst.Arg) -> cst.Param | None:
    """The parameter that the argument fills, in a call of a plain function of this file."""
    call = editor.file.parent(argument)
    if not isinstance(call, cst.Call) or not isinstance(call.func, cst.Name):
        return None
    bindings = editor.names.bindings(call.func.value, call)
    function = bindings[0] if len(bindings) == 1 else None
    if not isinstance(function, cst.FunctionDef) or function.decorators:
        return None
    if argument.keyword is not None:
        name = argument.keyword.value
        return next((each for each in parameters_of(function) if each.name.value == name), None)
    position, ordered = (
        call.args.index(argument),
        [*function.params.posonly_params, *function.params.params],
    )
    is_plain = not any(each.star for each in call.args[: position + 1])
    return ordered[position] if is_plain and position < len(ordered) else None


def _parameter_only_reserves(editor: Editor, parameter: cst.Param, depth: int) -> bool:
    function = editor.file.enclosing(parameter, cst.FunctionDef)
    if function is None or parameter not in parameters_of(function) or not depth:
        return False
    uses = editor.names.uses(parameter.name.value, function)
    return all(_only_reserves(editor, use, depth - 1) for use in uses)


def _only_reserves(editor: Editor, node: cst.CSTNode, depth: int = 3) -> bool:
    """Whether the dict goes into `resources_per_worker` and is read by nothing else."""
    parent = editor.file.parent(node)
    if isinstance(parent, cst.IfExp) and node is not parent.test:
        return _only_reserves(editor, parent, depth)
    if isinstance(parent, cst.BooleanOperation):
        return _only_reserves(editor, parent, depth)
    if isinstance(parent, cst.Arg):
        parameter = _parameter_given(editor, parent)
        if parameter is not None:
            return _parameter_only_reserves(editor, parameter, depth)
        return parent.keyword is not None and parent.keyword.value == "resources_per_worker"
    if isinstance(parent, cst.Param):
        return _parameter_only_reserves(editor, parent, depth)
    if isinstance(parent, cst.DictElement):
        return editor.source(parent.key)[1:-1] == "resources_per_worker"
    if isinstance(parent, cst.Subscript):
        return isinstance(editor.file.parent(parent), cst.AssignTarget)
    name, scope = _variable_given(editor, node), next(editor.names.scopes_around(node))
    if name is None or not depth or isinstance(scope, cst.ClassDef):
        return False
    if scope is editor.file.module:
        word = re.escape(name)
        passed = rf"resources_per_worker\s*=\s*(?:\w+\.)*{word}\b(?!\s*[\[.])"
        imported = rf"import\b(?:\s*\([^)]*|[^\n]*)\b{word}\b(?!\s+as\b)"
        editor.only_if_unread(rf"\b{word}\b", allowing=f"{passed}|{imported}")
    return all(_only_reserves(editor, use, depth - 1) for use in editor.names.uses(name, scope))
