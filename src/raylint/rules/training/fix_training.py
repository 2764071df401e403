"""Fixes that put Ray's wrappers to use: binding their results, and calling `set_epoch`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import libcst as cst

from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Call, Loop, Step
from raylint.analysis.trace.values import Dict, Obj, Value, made_by, options_of
from raylint.findings import Fix
from raylint.fixing.editor import Editor
from raylint.fixing.imports import name_for
from raylint.fixing.plan import CannotFix
from raylint.knowledge.libraries.ray import PREPARE_LOADER
from raylint.rules.training.feeding import RepeatedOrder
from raylint.source.parsing import ParsedFile
from raylint.source.tree import dotted_name, walk


def bind_result(editor: Editor, call: Call, use: Step) -> Fix:
    """Makes `prepare(x)` into `x = prepare(x)`, if `use` would then see the new `x`."""
    node = call.site.node
    if not isinstance(node, cst.Call) or not node.args or node.args[0].star:
        raise CannotFix
    target = node.args[0].value
    if call.frame.values.get(target) is not call.args.first or not _is_plain(target):
        raise CannotFix
    if isinstance(target, cst.Name):
        # Assigning to a variable of an outer scope would make it a local one, and unbound.
        scope = next(editor.names.scopes_around(node))
        is_local = target.value in editor.names.names_in(scope).bindings
        is_loop_item = any(
            isinstance(each, cst.For) and target.value in map(dotted_name, walk(each.target))
            for each in editor.file.ancestors(node)
        )
        if not is_local or is_loop_item or use.seen_from(call.frame) is None:
            raise CannotFix("the code that uses it would not see the assignment")
    editor.wrap(node, f"{editor.source(target)} = ", "")
    return editor.unsafe(f"assign the result to `{editor.source(target)}`")


def _is_plain(node: cst.CSTNode) -> bool:
    """Whether the expression can be written a second time: `a`, `a.b`, `a["b"]` or `a[b]`."""
    if isinstance(node, cst.Subscript):
        index = node.slice[0].slice
        key = index.value if isinstance(index, cst.Index) and len(node.slice) == 1 else None
        return isinstance(key, cst.SimpleString | cst.Integer | cst.Name) and _is_plain(node.value)
    return isinstance(node, cst.Name) or (isinstance(node, cst.Attribute) and _is_plain(node.value))


def prepare_loader(editor: Editor, construction: Call) -> Fix:
    node = construction.site.node
    editor.only_for(Side.WORKER, node)
    prepare, statement = name_for(editor, PREPARE_LOADER, node), editor.file.parent(node)
    targets = statement.targets if isinstance(statement, cst.Assign) else ()
    name = dotted_name(targets[0].target) if len(targets) == 1 else None
    if name is not None and statement is not None:
        editor.insert_after(statement, f"{name} = {prepare}({name})")
    else:
        editor.wrap(node, f"{prepare}(", ")")
    return editor.unsafe("pass the loader through prepare_data_loader()")


def call_set_epoch(editor: Editor, loop: Loop, repeats: Sequence[RepeatedOrder]) -> Fix:
    node = loop.site.node
    if not isinstance(node, cst.For):
        raise CannotFix
    epoch, lines = _epoch_number(editor, loop, node), []
    for repeat in repeats:
        loader, value = next(_ways_to_write(editor, loop, node, repeat.loader), ("", None))
        if value is None or repeat.sampler not in options_of(repeat.loader.slots["sampler"]):
            raise CannotFix
        maker = repeat.sampler.made_by
        # A loader that another function supplies may have any sampler, as may a prepared one.
        is_certain = (
            value is repeat.loader
            and repeat.loader.slots["sampler"] is repeat.sampler
            and not made_by(repeat.sampler, PREPARE_LOADER)
            and maker is not None
            and maker.frame is loop.frame
            and maker.path == loop.entered
        )
        line = f"{loader}.sampler.set_epoch({epoch})"
        guard = _can_set_epoch(editor, f"{loader}.sampler")
        lines.append(line if is_certain else f"{guard}\n\t{line}")
    editor.insert_at_top(node.body, "\n".join(dict.fromkeys(lines)))
    return editor.unsafe("call set_epoch() at the top of the loop")


def _can_set_epoch(editor: Editor, sampler: str) -> str:
    return f"if hasattr({sampler}, {editor.quoted('set_epoch')}):"


def _epoch_number(editor: Editor, loop: Loop, node: cst.For) -> str:
    """The loop's variable, which is given a name if it is only `_`."""
    numbers = loop.iterable
    if (bar := made_by(numbers, "tqdm.tqdm")) is not None:
        numbers = bar.args.first
    counts = made_by(numbers, "builtins.range", "tqdm.trange", "itertools.count")
    if counts is None or not isinstance(node.target, cst.Name):
        raise CannotFix("the loop has no epoch number")
    if node.target.value == "_":
        scope = next(editor.names.scopes_around(node))
        if not any(editor.names.uses("_", scope)):
            name = editor.fresh_name("epoch") if "epoch" in editor.names.variables else "epoch"
            editor.replace(node.target, name)
            return name
    return node.target.value


def _ways_to_write(
    editor: Editor, loop: Loop, node: cst.For, loader: Obj
) -> Iterator[tuple[str, Value]]:
    """Expressions that give the loader at the top of the loop, each with all that it may be."""
    if loader.serial > loop.serial:
        return
    inside = set(walk(node))

    def is_settled(expression: cst.CSTNode) -> bool:
        names = (
            each.value
            for each in walk(expression)
            if each in loop.frame.values and isinstance(each, cst.Name)
        )
        return all(inside.isdisjoint(editor.names.bindings(name, node)) for name in names)

    used = [
        (editor.source(each), loop.frame.values[each])
        for each in walk(node.body)
        if each in loop.frame.values and _is_plain(each) and is_settled(each)
    ]
    held = [member for source, value in used for member in _members(editor, source, value)]
    yield from ((text, value) for text, value in (*used, *held) if loader in options_of(value))


def _members(editor: Editor, source: str, holder: Value) -> Iterator[tuple[str, Value]]:
    for key, value in holder.slots.items() if isinstance(holder, Dict | Obj) else ():
        if type(key) is str and key.isidentifier():
            yield source + (f"[{editor.quoted(key)}]" if type(holder) is Dict else f".{key}"), value


def work_at_any_count(editor: Editor, node: cst.Attribute) -> Fix:
    """Rewrites `model.module`, `model.device` or `sampler.set_epoch(...)`."""
    owner, name = editor.source(node.value), node.attr.value
    if not _is_plain(node.value):
        raise CannotFix("the fix would evaluate the expression twice")
    if name == "module" and _is_also_set(editor, node):
        raise CannotFix("`module` is also assigned to, which would make the model its own part")
    if name == "device":
        editor.wrap(node.value, "next(", ".parameters())")
        return editor.safe("ask the model's parameters for the device")
    if name == "module":
        editor.replace(node, f"getattr({owner}, {_quoted_at(editor, 'module', node)}, {owner})")
        return editor.safe("unwrap the model only if it is wrapped")
    call = editor.file.parent(node)
    statement = editor.file.parent(call) if isinstance(call, cst.Call) else None
    if not isinstance(call, cst.Call) or not isinstance(statement, cst.Expr):
        raise CannotFix("the call of set_epoch() is not a statement of its own")
    editor.means_to_drop(call)
    editor.put_under(statement, _can_set_epoch(editor, owner))
    return editor.safe("call set_epoch() only if the sampler has it")


def _is_also_set(editor: Editor, read: cst.Attribute) -> bool:
    """Other than by a class for itself, as in `self.module = ...`."""
    file = editor.file
    alike = (n for n in file.nodes if type(n) is cst.Attribute and n.attr.value == read.attr.value)
    return any(
        dotted_name(each.value) != "self" and _is_target(file.parent(each), each, file)
        for each in alike
    )


def _is_target(parent: cst.CSTNode | None, node: cst.CSTNode, file: ParsedFile) -> bool:
    while isinstance(parent, cst.Element | cst.Tuple | cst.List):
        node, parent = parent, file.parent(parent)
    return getattr(parent, "target", None) is node


def _quoted_at(editor: Editor, text: str, node: cst.CSTNode) -> str:
    """Before Python 3.12, a string inside an f-string needs the other quotes."""
    around = [each for each in editor.file.ancestors(node) if isinstance(each, cst.FormattedString)]
    if len(around) > 1:
        raise CannotFix
    if not around:
        return editor.quoted(text)
    return f"'{text}'" if around[0].end.endswith('"') else f'"{text}"'
