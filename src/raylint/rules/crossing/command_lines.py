"""Where code reads the command line of its process."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import libcst as cst

from raylint.analysis.queries.guards import is_tested, tests_around
from raylint.analysis.syntax.lexical import FileNames
from raylint.analysis.trace.members import home_of
from raylint.analysis.trace.steps import Call, Frame
from raylint.analysis.trace.values import NONE, Function, Unknown, Value, fixed, is_none
from raylint.knowledge.known import KNOWN
from raylint.knowledge.library import under, words
from raylint.knowledge.processes import PARSING_DECORATORS
from raylint.source.parsing import ParsedFile, Site
from raylint.source.tree import dotted_name, walk

ARGV = "sys.argv"
_HOLDERS = (cst.Name, cst.Attribute, cst.Subscript)
_SHOWING = words("print debug info warning write join str repr")


def parses_own_line(call: Call) -> bool:
    if call.context.caught & {"SystemExit", "BaseException"}:
        return False
    if parameter := KNOWN.command_line_parsers.get(call.name):
        return is_none(call.args.get(*parameter))
    return _is_a_command(call.callee) and not call.args.values


def _is_a_command(callee: Value) -> bool:
    if type(callee) is not Function or not callee.is_command:
        return False
    names = FileNames(callee.scope.file)
    decorators = (each.decorator for each in getattr(callee.node, "decorators", ()))
    written = (names.written_name(getattr(each, "func", each)) for each in decorators)
    return any(each in PARSING_DECORATORS for each in written)


def parser_name(call: Call) -> str:
    return call.callee.name if type(call.callee) is Function else call.name.rpartition(".")[2]


def is_lenient(call: Call) -> bool:
    """Whether the parser lets Ray's own flags pass."""
    keeps_the_rest = fixed(call.args.keywords.get("return_remaining_strings"))
    return bool(keeps_the_rest) or parser_name(call) in ("parse_known_args", "from_cli")


def argv_reads(frames: Iterable[Frame], script: ParsedFile) -> Iterator[Site]:
    """A list that the script has bound to a name is pickled, with the driver's arguments."""
    for frame in frames:
        for node, value in frame.values.items():
            site = Site(frame.scope.file, node)
            if (
                value.type_name == ARGV
                and _is_looked_up(frame, node, script)
                and _takes_options_from(site, frame.values)
                and not _may_be_given_instead(site, frame)
            ):
                yield site


def _may_be_given_instead(site: Site, frame: Frame) -> bool:
    """Whether it is only the fallback for a list that the worker may well have been passed."""
    tests = [test for test, _ in tests_around(site)]
    around = (each for each in site.file.ancestors(site.node) if type(each) is cst.BooleanOperation)
    tests += (each.left for each in around if site.node not in walk(each.left))
    asked = (node for test in tests for node in walk(test) if is_tested(site.at(node)))
    values = (frame.values.get(node) for node in asked if isinstance(node, _HOLDERS))
    return any(type(each) is Unknown and each.default is None for each in values)


def _is_looked_up(frame: Frame, node: cst.CSTNode, script: ParsedFile) -> bool:
    if isinstance(node, cst.Attribute):
        return frame.values.get(node.value, NONE).type_name == "sys"
    home = home_of(frame.scope, node.value) if isinstance(node, cst.Name) else None
    return home is not None and home.parent is None and home.file is not script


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
