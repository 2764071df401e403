"""Defines classes and makes their instances, dataclasses and the like included."""

from __future__ import annotations

from collections.abc import Hashable

import libcst as cst

from raylint.analysis.machine.state import Machine
from raylint.analysis.trace.logic import RANK_TRACE
from raylint.analysis.trace.members import class_member, own_method
from raylint.analysis.trace.steps import Arguments, Call, Field, Frame
from raylint.analysis.trace.values import (
    MISSING,
    Api,
    Class,
    Const,
    Dict,
    Function,
    Obj,
    Scope,
    Seq,
    Unknown,
    Value,
    fixed,
    is_other_settings,
    made_by,
    options_of,
    overridable,
)
from raylint.knowledge.known import KNOWN, is_module_class
from raylint.knowledge.libraries.python import INERT_BASES, NOT_FIELDS
from raylint.source.parsing import Site
from raylint.source.tree import dotted_name


def define_class(m: Machine, node: cst.ClassDef) -> Class:
    around = m.frame.scope
    around = around.parent if around.is_class and around.parent else around
    bases = [_base(m, base.value) for base in node.bases]
    body = Scope(file=around.file, parent=around, is_class=True, birth=m.path)
    cls = Class(node=node, scope=around, bases=bases, birth=m.path, site=m.site(node))
    cls.options = {k.keyword.value: m.evaluate(k.value) for k in node.keywords if k.keyword}
    context = m.context
    m.context = context._replace(frame=Frame(body, values=context.frame.values))
    m.execute(node.body)
    m.context = context
    cls.slots = body.slots
    _inherit(cls)
    for line in node.body.body:
        for statement in line.body if isinstance(line, cst.SimpleStatementLine) else (line,):
            if isinstance(statement, cst.AnnAssign) and _is_field(m, statement):
                name = dotted_name(statement.target) or ""
                cls.fields[name] = body.slots.get(name, MISSING) if statement.value else MISSING
    for key, member in list(body.slots.items()):
        if type(member) is Function:
            member.owner = member.owner or cls
            if member.setter is not None:
                member.setter.owner = cls
        elif _is_enum(cls) and not str(key).startswith("_"):
            parts: dict[Hashable, Value] = {"name": Const(key), "value": member}
            cls.slots[key] = Obj(cls=cls, slots=parts, type_name="enum.Enum()")
    return cls


def _unsubscripted(node: cst.BaseExpression) -> cst.BaseExpression:
    return node.value if isinstance(node, cst.Subscript) else node


def _base(m: Machine, node: cst.BaseExpression) -> Value:
    """A subscript gives a generic class its parameters, unless it picks a class from a table."""
    whole = _unsubscripted(node)
    base = options_of(m.evaluate(whole))[0]
    if whole is node or not isinstance(base, Dict | Seq):
        return base
    picked = options_of(m.evaluate(node))
    return picked[0] if len(picked) == 1 else Unknown()


def _is_enum(cls: Class) -> bool:
    return any(base.startswith("enum.") for base in cls.outside_bases)


def _inherit(cls: Class) -> None:
    ancestors = [each for base in cls.bases if type(base) is Class for each in base.lineage]
    # Keeping each class's last place puts a shared ancestor after all that derive from it.
    cls.lineage = [cls, *reversed(dict.fromkeys(reversed(ancestors)))]
    for base in cls.bases:
        if type(base) is Class:
            cls.outside_bases += base.outside_bases
        elif type(base) is not Api or base.type_name not in INERT_BASES:
            cls.outside_bases.append(base.type_name if type(base) is Api else "")
    cls.outside_bases = list(dict.fromkeys(cls.outside_bases))
    cls.record = next(
        (KNOWN.record_bases[b] for b in cls.outside_bases if b in KNOWN.record_bases), ""
    )


def _is_field(m: Machine, statement: cst.AnnAssign) -> bool:
    annotation = _unsubscripted(statement.annotation.annotation)
    if isinstance(annotation, cst.SimpleString):
        written = annotation.raw_value.partition("[")[0].strip()
    elif written := dotted_name(annotation) or "":
        # Only an alias is worth looking up: evaluating other names could load their modules.
        known = m.frame.scope.globals.slots.get(written)
        written = known.type_name if type(known) is Api else written
    return isinstance(statement.target, cst.Name) and written.rpartition(".")[2] not in NOT_FIELDS


def record_fields(m: Machine, cls: Class) -> None:
    """Leaves a step for each default of a class that has just been made a dataclass."""
    for line in cls.node.body.body:
        for statement in line.body if isinstance(line, cst.SimpleStatementLine) else (line,):
            if isinstance(statement, cst.AnnAssign) and statement.value is not None:
                name = dotted_name(statement.target) or ""
                if name in cls.fields and cls.fields[name] is not MISSING:
                    site = Site(cls.scope.file, statement)
                    m.record(Field(site, m.path, m.context, cls, name, cls.fields[name]))


def instantiate(m: Machine, cls: Class, call: Call) -> Value:
    if _is_enum(cls):
        wanted = call.args.first
        members = (
            each for each in cls.slots.values() if type(each) is Obj and "value" in each.slots
        )
        return next(
            (e for e in members if wanted and e.slots["value"].term == wanted.term), Unknown()
        )
    base = next((each for each in cls.outside_bases if each), "")
    instance = Obj(cls=cls, birth=m.path, site=call.site, made_by=call)
    instance.type_name = f"{base}()" if base else ""
    instance.is_module = any(map(is_module_class, cls.outside_bases))
    for value in call.args.values:
        instance.variance |= m.variance(value) & RANK_TRACE
    builder = next((each for each in cls.lineage if "__init__" in each.slots or each.record), None)
    if builder is not None and "__init__" in builder.slots:
        m.call(m.attribute(instance, "__init__", call.site), call.args, call.site)
    elif builder is not None:
        fill_fields(m, instance, builder, call.args, call.site)
    elif cls.outside_bases:
        m.call(m.outside_attribute(instance, "__init__", call.site), call.args, call.site)
    return instance


def fill_fields(m: Machine, instance: Obj, cls: Class, args: Arguments, site: Site) -> None:
    fields = {name: None for each in reversed(cls.lineage) if each.record for name in each.fields}
    is_from_environment = any("Settings" in base for base in cls.outside_bases)
    for position, name in enumerate(fields):
        given = args.keywords.get(name, MISSING)
        if position < len(args.positional):
            given = args.positional[position]

        def default(name: str = name) -> Value:
            value = _field_default(m, class_member(cls.lineage, name), site)
            may_be_given = args.more_keywords or args.more_positional or is_from_environment
            if type(value) is not Const and is_other_settings(args.more_keywords):
                return value
            return overridable(value, args.more_keywords) if may_be_given else value

        instance.slots[name] = m.present(given, default)
    if cls.record == "pydantic":
        m.call(m.outside_attribute(instance, "model_post_init", site), Arguments(), site)
    finish_init(m, instance, site)


def finish_init(m: Machine, instance: Obj, site: Site) -> None:
    for hook in ("__post_init__", "__attrs_post_init__"):
        if method := own_method(instance, hook):
            m.call(method, Arguments(), site)


def _field_default(m: Machine, declared: Value | None, site: Site) -> Value:
    specifier = made_by(declared, *KNOWN.field_specifiers)
    if specifier is None:
        return declared or Unknown()
    keywords = specifier.args.keywords
    if factory := keywords.get("default_factory") or keywords.get("factory"):
        return m.call(factory, Arguments(), site)
    default = specifier.args.get("default", 0)
    return default if default is not None and fixed(default) is not ... else Unknown()
