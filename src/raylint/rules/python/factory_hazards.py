"""What a `default_factory` changes: the class loses an attribute, and the default is made later."""

from __future__ import annotations

import re
from collections.abc import Iterator

import libcst as cst

from raylint.analysis.queries.cases import evaluations
from raylint.analysis.trace.runs import Program
from raylint.analysis.trace.steps import Field
from raylint.analysis.trace.values import Class, Dict, Obj, Seq, Value, options_of
from raylint.fixing.editor import Editor
from raylint.fixing.effects import quoted_code
from raylint.fixing.readers import Reader, readers_of
from raylint.knowledge.mutability import CHANGING_METHODS
from raylint.rules.python.changes import is_changed
from raylint.source.parsing import Site
from raylint.source.tree import dotted_name, walk

_ONLY_READ = ("copy", "get", "items", "keys", "values", "index", "count")
_SETS_ENVIRONMENT = r"environ\s*(?:\[[^\]]*\]\s*=(?!=)|\.\s*(?:update|setdefault|pop))|load_dotenv"


def doubt_class_readers(editor: Editor, program: Program, field: Field, elsewhere: str) -> None:
    """The class can be held by a variable, a parameter or a registry."""

    def is_of_family(value: Value) -> bool:
        return type(value) is Class and any(c.node is field.owner.node for c in value.lineage)

    readers = list(readers_of(editor, program, is_of_family, elsewhere))
    for reader in readers:
        if reader.attribute == field.name:
            editor.doubt(_reads_the_class(reader.site.at(reader.parent or reader.site.node)))
    if not any(map(_is_kept, readers)):
        return
    editor.only_if_unread(rf"(?<!\bself)\.\s*{field.name}\b")
    instances = {
        node
        for run in program.all_runs()
        for _, node, value in evaluations(run)
        if all(type(each) is Obj for each in options_of(value))
    }
    for file in program.files:
        for node in file.nodes if field.name in file.text else ():
            if type(node) is not cst.Attribute or node.attr.value != field.name:
                continue
            if node.value not in instances and dotted_name(node.value) != "self":
                editor.doubt(_reads_the_class(Site(file, node)))


def _reads_the_class(site: Site) -> str:
    return (
        f"{quoted_code(site)} on line {site.span.start.row} may read the default from the class, "
        "which a factory would not allow"
    )


def _is_kept(reader: Reader) -> bool:
    """Whether the class goes where the trace may lose it, other than into a library."""
    file, parent = reader.site.file, reader.parent
    if isinstance(parent, cst.Element | cst.DictElement):
        display = file.parent(parent)
        return display is None or not isinstance(file.parent(display), cst.Arg)
    return isinstance(parent, cst.Assign | cst.AnnAssign | cst.Return) or "" in reader.callees


def doubt_late_reads(editor: Editor, program: Program, field: Field, default: cst.CSTNode) -> None:
    """What the default reads must still be the same whenever an instance is made."""
    for site in _changing_reads(editor, program, field, default):
        editor.doubt(f"a factory would read {quoted_code(site)} later, when it may have changed")


def _changing_reads(
    editor: Editor, program: Program, field: Field, default: cst.CSTNode
) -> Iterator[Site]:
    parts = list(walk(default, stop_at=(cst.Lambda,)))
    for node in parts:
        if not isinstance(node, cst.Name | cst.Attribute | cst.Subscript):
            continue
        if (value := field.frame.values.get(node)) is None:
            continue
        site, name = field.site.at(node), (dotted_name(node) or "").rpartition(".")[2]
        if name and _may_be_rebound(editor, program, name, is_own=_is_own(editor, node)):
            yield site
        if mutable := set(filter(_is_mutable, options_of(value))):
            readers = readers_of(editor, program, mutable.__contains__, _change_of(name))
            if not all(each.site.node in parts or _only_reads(each) for each in readers):
                yield site


def _change_of(name: str) -> str:
    """A pattern for code that changes a variable in place, or gives it another name."""
    word, methods = rf"\b{name}\b", "|".join(sorted(CHANGING_METHODS))
    part = r"(?:\[[^\n]*?\]|\.\w+)"
    changed = rf"{word}(?:{part}+\s*=(?!=)|{part}*(?:\s*[-+*/|]=|\.(?:{methods})\())"
    return rf"{changed}|\s=\s*(?:\w+\.)*{word}(?![\[.(])" if name else "(?!)"


def _is_own(editor: Editor, node: cst.CSTNode) -> bool:
    """A variable of this file, or a name that it has imported: no other `global` reaches it."""
    return isinstance(node, cst.Name) and bool(editor.names.bindings(node.value, node))


def _may_be_rebound(editor: Editor, program: Program, name: str, is_own: bool) -> bool:
    pattern = rf"(?<!\bself)\.{name}\s*(?:[-+*/|]|//)?=(?!=)"
    if name in ("environ", "getenv"):
        pattern = _SETS_ENVIRONMENT
    elif is_own:
        module = re.escape(editor.file.path.replace("\\", "/").rpartition("/")[2].split(".")[0])
        pattern = rf"\b{module}{pattern}"
    else:
        pattern += rf"|\bglobal\b.*\b{name}\b"
    editor.only_if_unread(pattern)
    return any(re.search(pattern, file.text) for file in program.files)


def _is_mutable(value: Value) -> bool:
    return type(value) in (Dict, Obj) or (type(value) is Seq and value.type_name != "tuple")


def _only_reads(reader: Reader) -> bool:
    file, parent = reader.site.file, reader.parent
    if is_changed(file, reader.site.node):
        return False
    if isinstance(parent, cst.Attribute):
        return reader.attribute in _ONLY_READ or not isinstance(file.parent(parent), cst.Call)
    is_looked_into = isinstance(
        parent,
        cst.Subscript | cst.For | cst.CompFor | cst.StarredElement | cst.StarredDictElement,
    )
    is_copied = reader.goes_to("builtins.", "copy.") and not reader.goes_to("builtins.setattr")
    return is_looked_into or is_copied or reader.only_shows_it
