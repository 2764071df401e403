"""Whether a function can take the arguments that it will be given."""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from raylint.analysis.trace.members import bound, class_member, own_method
from raylint.analysis.trace.steps import Arguments
from raylint.analysis.trace.values import MISSING, Binding, Class, Function, Obj, Partial, Value
from raylint.knowledge.library import words
from raylint.source.tree import dotted_name

_HARMLESS_DECORATORS = words("staticmethod classmethod no_grad inference_mode override")


class Signature(NamedTuple):
    positional: list[str]
    named: list[str]
    required: list[str]
    has_star: bool = False
    has_double_star: bool = False


class Mismatch(NamedTuple):
    missing: list[str]
    surplus: int
    """How many positional arguments have no parameter."""
    unknown: list[str]
    twice: list[str]


def is_plain(function: Function) -> bool:
    """Whether no decorator may change what it takes and gives."""
    decorators = (each.decorator for each in getattr(function.node, "decorators", ()))
    names = (dotted_name(each.func if type(each) is cst.Call else each) for each in decorators)
    return all((name or "").rpartition(".")[2] in _HARMLESS_DECORATORS for name in names)


def resolved(callee: Value | None, args: Arguments) -> tuple[Function, Arguments] | None:
    """The plain function that a call runs, with all that it then gets."""
    callee = (callee and own_method(callee, "__call__")) or callee
    if type(callee) is Function:
        return (callee, args) if is_plain(callee) else None
    if type(callee) is not Partial or (callee.made_by and callee.made_by.args.more_positional):
        return None
    filled = Arguments(
        [*callee.positional, *args.positional],
        callee.keywords | args.keywords,
        args.more_positional,
        args.more_keywords or callee.more_keywords,
    )
    return resolved(callee.callee, filled)


def is_plain_class(cls: Class) -> bool:
    """Whether its own text shows how it is built and called."""
    return not cls.outside_bases and all(
        len(each.node.decorators) == (each.record == "dataclass")
        and not each.node.keywords
        and "__new__" not in each.slots
        for each in cls.lineage
    )


def method_of(cls: Class, name: str) -> Value | None:
    """As it would be on an instance."""
    member = class_member(cls.lineage, name)
    if type(member) is not Function or member.binding is Binding.PROPERTY:
        return None
    return member if member.binding is Binding.STATIC else bound(member, Obj(cls=cls))


def signature_of(function: Function) -> Signature:
    params = function.node.params
    ordered = [*params.posonly_params, *params.params]
    return Signature(
        [each.name.value for each in ordered],
        [each.name.value for each in (*params.params, *params.kwonly_params)],
        [each.name.value for each in (*ordered, *params.kwonly_params) if each.default is None],
        isinstance(params.star_arg, cst.Param),
        params.star_kwarg is not None,
    )


def generated_signature(cls: Class) -> Signature | None:
    """That of a class with no `__init__` in its text, without `self`."""
    records = [each for each in reversed(cls.lineage) if each.record]
    if any(each.options.keys() & {"init", "kw_only"} for each in records):
        return None
    fields = {name: default for each in records for name, default in each.fields.items()}
    required = [n for n in fields if n != "_" and class_member(cls.lineage, n) in (None, MISSING)]
    return Signature(list(fields), list(fields), required)


def mismatch(signature: Signature, args: Arguments) -> Mismatch | None:
    filled = signature.positional[: len(args.positional)]
    by_name = [name for name in args.keywords if name in signature.named]
    missing = [
        name
        for name in signature.required
        if name not in filled and name not in by_name
        if not (args.more_keywords or (args.more_positional and name in signature.positional))
    ]
    found = Mismatch(
        missing,
        0 if signature.has_star else len(args.positional) - len(filled),
        [] if signature.has_double_star else [n for n in args.keywords if n not in by_name],
        [name for name in by_name if name in filled],
    )
    return found if any(found) else None
