"""Where code reads the command line of its process."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import libcst as cst

from raylint.analysis.trace.steps import Call, Frame
from raylint.analysis.trace.values import Value, fixed, is_none
from raylint.knowledge.known import KNOWN
from raylint.knowledge.library import under, words
from raylint.source.parsing import Site
from raylint.source.tree import dotted_name

ARGV = "sys.argv"
_SHOWING = words("print debug info warning write join str repr")


def parses_own_line(call: Call) -> bool:
    is_parser = call.name in KNOWN.command_line_parsers
    return (
        is_parser
        and is_none(call.args.get("args", 0))
        and not call.context.caught & {"SystemExit", "BaseException"}
    )


def argv_reads(frames: Iterable[Frame]) -> Iterator[Site]:
    for frame in frames:
        for node, value in frame.values.items():
            if value.type_name == ARGV and isinstance(node, cst.Name | cst.Attribute):
                site = Site(frame.scope.file, node)
                if _takes_options_from(site, frame.values):
                    yield site


def sets_argv(frames: Iterable[Frame], calls: Iterable[Call]) -> bool:
    """By assignment, by a list's methods, or by a patch."""
    if any(_changes_argv(call) for call in calls):
        return True
    return any(
        _is_assigned(frame, node, value) for frame in frames for node, value in frame.values.items()
    )


def _changes_argv(call: Call) -> bool:
    is_patch = "patch" in call.name or call.name == "builtins.setattr"
    is_named = any(str(fixed(each)).endswith("argv") for each in call.args.positional)
    return call.name in under(ARGV, "append extend insert clear pop remove") or (
        is_patch and is_named
    )


def _is_assigned(frame: Frame, node: cst.CSTNode, value: Value) -> bool:
    if value.type_name not in ("sys", ARGV):
        return False
    file = frame.scope.file
    whole = file.parent(node)
    is_argv = isinstance(whole, cst.Attribute) and whole.attr.value == "argv"
    if whole is None or not (is_argv or isinstance(whole, cst.Subscript)):
        return False
    holder = file.parent(whole)
    holder = (
        file.parent(file.parent(holder) or holder) if isinstance(holder, cst.Element) else holder
    )
    return (
        getattr(holder, "target", None) is not None
        and getattr(holder, "value", None) is not whole
        and not isinstance(holder, cst.For | cst.CompFor)
    )


def _takes_options_from(site: Site, frame_values: dict[cst.CSTNode, Value]) -> bool:
    """Not where only the program's name is read, or the line is only shown."""
    parent = site.file.parent(site.node)
    if isinstance(parent, cst.Subscript):
        index = parent.slice[0].slice
        if isinstance(index, cst.Index) and fixed(frame_values.get(index.value)) == 0:
            return False
    for each in site.file.ancestors(site.node):
        if isinstance(each, cst.FormattedString):
            return False
        if isinstance(each, cst.DictElement):
            return isinstance(parent, cst.Subscript)
        if isinstance(each, cst.Call):
            callee = each.func.attr if isinstance(each.func, cst.Attribute) else each.func
            return dotted_name(callee) not in _SHOWING
    return True
