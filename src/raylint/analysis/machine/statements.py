"""Executes each kind of statement."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import libcst as cst

from raylint.analysis.machine.assignment import assign, subscript_key
from raylint.analysis.machine.attributes import set_attribute
from raylint.analysis.machine.calls import give_back
from raylint.analysis.machine.conditions import compare, truth
from raylint.analysis.machine.containers import extend, key_of, merge_into
from raylint.analysis.machine.definitions import execute_class_def, execute_function_def
from raylint.analysis.machine.exceptions import execute_raise, execute_try, execute_with
from raylint.analysis.machine.expressions import SYMBOLS
from raylint.analysis.machine.loops import for_each, leave_unless, repeat
from raylint.analysis.machine.names import bind, execute_import, execute_import_from
from raylint.analysis.machine.operators import binary
from raylint.analysis.machine.state import Machine
from raylint.analysis.trace.gaps import Gap, Why
from raylint.analysis.trace.logic import FALSE, TRUE, Formula
from raylint.analysis.trace.members import home_of
from raylint.analysis.trace.values import (
    MISSING,
    NONE,
    REST,
    Dict,
    Kind,
    Seq,
    Unknown,
    Value,
    next_serial,
)
from raylint.source.tree import walk


def _assign(m: Machine, node: cst.Assign) -> None:
    value = m.evaluate(node.value)
    for target in node.targets:
        assign(m, target.target, value)


def _annotated(m: Machine, node: cst.AnnAssign) -> None:
    if node.value is not None:
        assign(m, node.target, m.evaluate(node.value))


def _augmented(m: Machine, node: cst.AugAssign) -> None:
    symbol = SYMBOLS[type(node.operator).__name__.removesuffix("Assign")]
    old, operand, site = m.evaluate(node.target), m.evaluate(node.value), m.site(node)
    if type(old) is Seq and old.type_name == "list" and symbol == "+":
        extend(m, old, operand, site)
    elif type(old) is Dict and symbol == "|":
        merge_into(m, old, operand, site)
    else:
        result = binary(m, symbol, old, operand, site)
        if (
            type(old) is Unknown
            and old.kind is Kind.TENSOR
            and old.is_scalar is False
            and type(result) is Unknown
        ):
            result.device = old.device  # It is changed in place.
        assign(m, node.target, result)


def _delete(m: Machine, node: cst.Del) -> None:
    whole = node.target
    targets = [each.value for each in whole.elements] if isinstance(whole, cst.Tuple) else [whole]
    for target in targets:
        if isinstance(target, cst.Name):
            bind(m, target.value, Unknown())
        elif isinstance(target, cst.Attribute):
            set_attribute(m, m.evaluate(target.value), target.attr.value, MISSING, m.site(target))
        elif isinstance(target, cst.Subscript):
            container, key = m.evaluate(target.value), key_of(subscript_key(m, target))
            if type(container) is Dict and key is not REST:
                m.store(container, key, MISSING, m.site(target))
            elif type(container) is Seq:
                container.stated = ()


def _return(m: Machine, node: cst.Return) -> None:
    give_back(m, m.evaluate(node.value) if node.value is not None else NONE)
    m.jump(node)


def _declare(m: Machine, node: cst.Global | cst.Nonlocal) -> None:
    scope = m.frame.scope
    for item in node.names:
        name, around = item.name.value, scope.parent or scope
        home = scope.globals if isinstance(node, cst.Global) else home_of(around, name)
        scope.outer_names[name] = home or around


def _if(m: Machine, node: cst.If) -> None:
    test, site, orelse = truth(m, m.evaluate(node.test)), m.site(node), node.orelse
    m.under(test, site, lambda: m.execute(node.body))
    if isinstance(orelse, cst.If):
        m.under(m.logic.negate(test), site, lambda: _execute(m, orelse))
    elif orelse is not None:
        m.under(m.logic.negate(test), site, lambda: m.execute(orelse.body))


def _for(m: Machine, node: cst.For) -> None:
    def body(item: Value) -> None:
        assign(m, node.target, item)
        m.execute(node.body)

    _else(m, node, for_each(m, m.evaluate(node.iter), m.site(node), m.site(node.iter), body))


def _while(m: Machine, node: cst.While) -> None:
    def one_pass() -> None:
        leave_unless(m, truth(m, m.evaluate(node.test)), m.site(node))
        m.execute(node.body)

    _else(m, node, repeat(m, m.site(node), None, one_pass))


def _else(m: Machine, loop: cst.For | cst.While, broken: Formula) -> None:
    if (orelse := loop.orelse) is not None:
        m.under(m.logic.negate(broken), m.site(loop), lambda: m.execute(orelse.body))


def _match(m: Machine, node: cst.Match) -> None:
    subject, unmatched = m.evaluate(node.subject), TRUE
    for case in node.cases:
        matches = _matches(m, subject, case.pattern)
        if case.guard is not None:
            matches = m.logic.both(matches, truth(m, m.evaluate(case.guard)))
        taken = m.logic.both(unmatched, matches)
        m.under(taken, m.site(case.pattern), partial(m.execute, case.body))
        unmatched = m.logic.without(unmatched, matches)


def _matches(m: Machine, subject: Value, pattern: cst.MatchPattern) -> Formula:
    if isinstance(pattern, cst.MatchValue | cst.MatchSingleton):
        return compare(m, "==", subject, m.evaluate(pattern.value))
    if isinstance(pattern, cst.MatchOr):
        return m.logic.any_of(_matches(m, subject, each.pattern) for each in pattern.patterns)
    if isinstance(pattern, cst.MatchAs):
        if pattern.name is not None:
            bind(m, pattern.name.value, subject)
        return TRUE if pattern.pattern is None else _matches(m, subject, pattern.pattern)
    for part in walk(pattern):
        if isinstance(part, cst.MatchAs | cst.MatchStar) and part.name is not None:
            bind(m, part.name.value, Unknown())
    return m.logic.new_fact()


def execute_block(m: Machine, block: cst.BaseSuite | cst.Module | cst.SimpleStatementLine) -> None:
    for statement in block.body:
        if m.path == FALSE:
            return
        _execute(m, statement)


def _execute(m: Machine, statement: cst.CSTNode) -> None:
    path, start, rough = m.path, next_serial(), m.logic.approximations
    if m.is_recording:
        m.statement = m.site(statement)
    if execute := _EXECUTORS.get(type(statement)):
        execute(m, statement)
    m.record_execution(statement, path, start)
    if m.logic.approximations != rough:
        # The innermost statement takes the blame.
        m.logic.approximations = rough
        reason = "the conditions here are too complex, and were followed roughly"
        m.note_gap(Gap(m.site(statement), Why.ROUGH_CONDITIONS, reason))


_EXECUTORS: dict[type, Callable[[Machine, Any], object]] = {
    cst.SimpleStatementLine: execute_block,
    cst.Expr: lambda m, node: m.evaluate(node.value, dropped=True),
    cst.Assign: _assign,
    cst.AnnAssign: _annotated,
    cst.AugAssign: _augmented,
    cst.Del: _delete,
    cst.Return: _return,
    cst.Break: Machine.jump,
    cst.Continue: Machine.jump,
    cst.Raise: execute_raise,
    cst.Assert: lambda m, node: m.evaluate(node.test, dropped=True),
    cst.Global: _declare,
    cst.Nonlocal: _declare,
    cst.Import: execute_import,
    cst.ImportFrom: execute_import_from,
    cst.FunctionDef: execute_function_def,
    cst.ClassDef: execute_class_def,
    cst.If: _if,
    cst.For: _for,
    cst.While: _while,
    cst.Match: _match,
    cst.Try: execute_try,
    cst.TryStar: execute_try,
    cst.With: execute_with,
}
