"""Turns a dataclass field's mutable default into a `default_factory`."""

from __future__ import annotations

import re

import libcst as cst

from raylint.analysis.syntax.scopes import free_names, names_in, words_in
from raylint.analysis.trace.runs import Program
from raylint.analysis.trace.steps import Field
from raylint.analysis.trace.values import Class, made_by
from raylint.findings import Fix
from raylint.fixing.editor import Editor
from raylint.fixing.imports import name_for
from raylint.fixing.plan import CannotFix
from raylint.rules.python.factory_hazards import doubt_class_readers, doubt_late_reads
from raylint.source.tree import walk

_EMPTY_DISPLAYS: dict[type, str] = {cst.List: "list", cst.Dict: "dict"}


def use_default_factory(editor: Editor, program: Program, field: Field, crashes: bool) -> Fix:
    statement = field.site.node
    if not isinstance(statement, cst.AnnAssign) or statement.value is None:
        raise CannotFix
    specifier = made_by(field.default, "dataclasses.field")
    argument = specifier.argument_node("default") if specifier is not None else None
    if specifier is not None and (specifier.site.node is not statement.value or argument is None):
        raise CannotFix
    default = argument.value if argument is not None else statement.value
    if _uses_class_variable(default, field.owner) or _is_rebound(editor, default):
        raise CannotFix("a factory would not see the same variables as the default does")
    _require_unread(editor, program, field)
    editor.defers(default)
    opening, closing = "", ""
    if argument is not None and argument.keyword is not None:
        editor.replace(argument.keyword, "default_factory")
    else:
        opening, closing = (
            f"{name_for(editor, 'dataclasses.field', statement)}(default_factory=",
            ")",
        )
    is_name = not isinstance(default, cst.Call) and _is_reference(default)
    if is_name:
        copy = name_for(editor, "copy.deepcopy", statement)
        editor.wrap(default, f"{opening}lambda: {copy}(", f"){closing}")
    elif (factory := _as_factory(editor, default)) is not None:
        editor.replace_text(*editor.file.outer_extent(default), f"{opening}{factory}{closing}")
    else:
        editor.wrap(default, f"{opening}lambda: ", closing)
    is_safe = crashes and not is_name
    if is_safe:
        doubt_late_reads(editor, program, field, default)
    return editor.fix("safe" if is_safe else "unsafe", "use field(default_factory=...)")


def _require_unread(editor: Editor, program: Program, field: Field) -> None:
    """`default_factory` removes the attribute from the class, and from its subclasses."""
    classes = [node for node in editor.file.nodes if type(node) is cst.ClassDef]
    family = {field.owner.node.name.value}
    while (
        more := {c.name.value for c in classes if any(words_in(b) & family for b in c.bases)}
        - family
    ):
        family |= more
    owner = "|".join(sorted(family))
    member = rf"""(?:\s*\.\s*{field.name}\b|,\s*["']{field.name}["'])"""
    reading = rf"\b(?:{owner}|cls|__class__|type\(\w+\)){member}"
    asks_for_defaults = r"(?s:\A(?=.*(?:\bfields\(|__dataclass_fields__)).*\.default\b)"
    if re.search(reading, editor.file.text):
        raise CannotFix(f"`{field.name}` is read from the class, which a factory would not allow")
    if re.search(asks_for_defaults, editor.file.text):
        editor.doubt("this file reads the defaults of dataclass fields, and a factory has none")
    renamed = rf"(?s:\b(?:{owner})\s+as\s+(?P<alias>\w+).*\b(?P=alias){member})"
    derived = rf"(?s:\bclass\s+(?P<heir>\w+)\s*\([^)]*\b(?:{owner})\b.*\b(?:(?P=heir)|cls){member})"
    held = rf"""(?:["']\s*:|\s=|\s\[)\s*(?:\w+\.)*(?:{owner})\s*[,}}\]\n]"""
    registered = rf"(?s:\A(?=.*{held}).*(?<!\bself)\.{field.name}\b)"
    elsewhere = rf"\b(?:{owner}){member}|{renamed}|{derived}|{registered}"
    editor.only_if_unread(elsewhere)
    doubt_class_readers(editor, program, field, elsewhere)


def _is_reference(node: cst.BaseExpression) -> bool:
    """Whether it gives an object that exists already, which a lambda alone would still share."""
    if isinstance(node, cst.IfExp):
        return _is_reference(node.body) or _is_reference(node.orelse)
    return isinstance(node, cst.Name | cst.Attribute | cst.Subscript | cst.BooleanOperation)


def _as_factory(editor: Editor, default: cst.BaseExpression) -> str | None:
    if isinstance(default, cst.Call) and not default.args and _is_reference(default.func):
        is_chain = any(isinstance(node, cst.Call) for node in walk(default.func))
        return None if is_chain else editor.source(default.func)
    name = _EMPTY_DISPLAYS.get(type(default))
    is_empty = isinstance(default, cst.List | cst.Dict) and not default.elements
    is_plain = "#" not in editor.source(default)
    return (
        name
        if name and is_empty and is_plain and not editor.names.bindings(name, default)
        else None
    )


def _uses_class_variable(default: cst.BaseExpression, owner: Class) -> bool:
    """A lambda cannot see the names of the class body."""
    members = names_in(owner.node).bindings
    used = free_names(cst.Lambda(cst.Parameters(), default))
    return any(use.value in members for use in used) or cst.NamedExpr in map(type, walk(default))


def _is_rebound(editor: Editor, default: cst.BaseExpression) -> bool:
    """A lambda would see a name's last value, not the one that it has here."""
    loops = [each for each in editor.file.ancestors(default) if type(each) in (cst.For, cst.While)]
    start = editor.file.extent(loops[-1] if loops else default)[0]
    declared = (n for n in editor.file.nodes if type(n) is cst.Global or type(n) is cst.Nonlocal)
    set_elsewhere = {item.name.value for each in declared for item in each.names}
    for use in free_names(cst.Lambda(cst.Parameters(), default)):
        bindings = editor.names.bindings(use.value, default)
        is_import = editor.names.meaning(use.value, default) is not None
        is_set_later = any(editor.file.extent(each)[0] > start for each in bindings)
        if use.value in set_elsewhere or (is_set_later and not is_import):
            return True
    return False
