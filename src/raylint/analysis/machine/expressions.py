"""Evaluates each kind of expression."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

import libcst as cst

from raylint.analysis.machine.assignment import assign, subscript_key
from raylint.analysis.machine.attributes import get_item
from raylint.analysis.machine.calls import arguments_of
from raylint.analysis.machine.conditions import compare, truth
from raylint.analysis.machine.containers import append, extend, merge_into, set_item
from raylint.analysis.machine.definitions import define_function
from raylint.analysis.machine.loops import for_each
from raylint.analysis.machine.modules import api
from raylint.analysis.machine.names import load_name
from raylint.analysis.machine.operators import binary, computed_from, fold, joined
from raylint.analysis.machine.state import Machine
from raylint.analysis.trace.logic import DATA, TRUE
from raylint.analysis.trace.steps import Arguments, Operation
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    MISSING,
    NONE,
    Const,
    Kind,
    Scope,
    Seq,
    Unknown,
    Value,
    exact_items,
    fixed,
    kind_of,
    made_by,
    options_of,
)
from raylint.knowledge.known import JOB_BUILDERS

SYMBOLS: dict[str, str] = {
    "Add": "+",
    "Subtract": "-",
    "Multiply": "*",
    "Divide": "/",
    "FloorDivide": "//",
    "Modulo": "%",
    "Power": "**",
    "MatrixMultiply": "@",
    "LeftShift": "<<",
    "RightShift": ">>",
    "BitAnd": "&",
    "BitOr": "|",
    "BitXor": "^",
    "Equal": "==",
    "NotEqual": "!=",
    "In": "in",
    "LessThan": "<",
    "LessThanEqual": "<=",
    "GreaterThan": ">",
    "GreaterThanEqual": ">=",
    "Is": "is",
    "IsNot": "is not",
    "NotIn": "not in",
}
_MOST_DIGITS = 100
_KEYWORDS = {"True": True, "False": False, "None": None}
_SEQUENCES: dict[type, str] = {
    cst.List: "list",
    cst.Tuple: "tuple",
    cst.Set: "set",
    cst.ListComp: "list",
    cst.SetComp: "set",
    cst.GeneratorExp: "generator",
}

_MOST_UNPACKED = 4


def _name(m: Machine, node: cst.Name) -> Value:
    if node.value in _KEYWORDS:
        return Const(_KEYWORDS[node.value], is_literal=True, site=m.site(node))
    return load_name(m, node)


def _literal(m: Machine, node: cst.Integer | cst.Float | cst.SimpleString) -> Value:
    if type(node) is cst.SimpleString and "\\" not in node.value and node.value[0] in "'\"":
        return Const(node.raw_value, is_literal=True, site=m.site(node))
    if type(node) is cst.Integer and len(node.value) > _MOST_DIGITS:
        return Unknown(kind=Kind.NUMBER)
    if type(node) is not cst.SimpleString:
        number = int(node.value, 0) if type(node) is cst.Integer else float(node.value)
        return Const(number, is_literal=True, site=m.site(node))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return Const(node.evaluated_value, is_literal=True, site=m.site(node))
        except (SyntaxError, ValueError):
            return Unknown()


def _formatted(m: Machine, node: cst.FormattedString) -> Value:
    parts: list[Value] = []
    for part in node.parts:
        if isinstance(part, cst.FormattedStringText):
            parts.append(Const(part.value.replace("{{", "{").replace("}}", "}")))
        elif isinstance(part, cst.FormattedStringExpression):
            value = m.evaluate(part.expression)
            is_verbatim = not (part.format_spec or part.conversion or part.equal)
            parts.append(value if is_verbatim else m.derive(How.FORMAT, [value], Kind.TEXT))
    return joined(m, parts)


def evaluate_call(m: Machine, node: cst.Call, dropped: bool = False) -> Value:
    callee = m.evaluate(node.func)
    if callee.type_name in JOB_BUILDERS:
        m.budget.grant_for_a_job()  # Its function may lie in a module that is yet to be read.
    return m.call(callee, arguments_of(m, node), m.site(node), dropped)


def _subscript(m: Machine, node: cst.Subscript) -> Value:
    container, key, site = m.evaluate(node.value), subscript_key(m, node), m.site(node)
    if type(container) is not Seq or type(key) is not Unknown or key.how is not How.SLICE:
        return get_item(m, container, key, site)
    items, bounds = exact_items(container), [fixed(each, "") for each in key.inputs]
    if (
        items is not None
        and all(each is None or type(each) is int for each in bounds)
        and bounds[2] != 0
    ):
        return m.sequence(items[slice(*bounds)], container.type_name, site)
    return m.many(get_item(m, container, key, site), container.type_name, site)


def _binary(m: Machine, node: cst.BinaryOperation) -> Value:
    left, right = m.evaluate(node.left), m.evaluate(node.right)
    return binary(m, SYMBOLS[type(node.operator).__name__], left, right, m.site(node))


def _unary(m: Machine, node: cst.UnaryOperation) -> Value:
    operand, operator = m.evaluate(node.expression), type(node.operator)
    if operator is cst.Not:
        return m.boolean(m.logic.negate(truth(m, operand)))
    if operator is cst.Minus:
        return fold(m, "-", lambda value: -value, [operand])
    return operand if operator is cst.Plus else fold(m, "~", lambda value: ~value, [operand])


def _boolean(m: Machine, node: cst.BooleanOperation) -> Value:
    left = m.evaluate(node.left)
    goes_on = truth(m, left)
    if isinstance(node.operator, cst.Or):
        goes_on = m.logic.negate(goes_on)
    right = m.under(goes_on, m.site(node), lambda: m.evaluate(node.right))
    return left if right is None else m.select(m.logic.given(goes_on, m.path), right, left)


def _conditional(m: Machine, node: cst.IfExp) -> Value:
    test, site = m.logic.given(truth(m, m.evaluate(node.test)), m.path), m.site(node)
    then = m.under(test, site, lambda: m.evaluate(node.body))
    otherwise = m.under(m.logic.negate(test), site, lambda: m.evaluate(node.orelse))
    if then is None or otherwise is None:
        return then or otherwise or Unknown()
    return m.merge(test, then, otherwise)


def _comparison(m: Machine, node: cst.Comparison) -> Value:
    left, holds = m.evaluate(node.left), TRUE
    for target in node.comparisons:
        symbol, right = SYMBOLS[type(target.operator).__name__], m.evaluate(target.comparator)
        if symbol.endswith("in") and right.type_name == "os.environ":
            asked = truth(
                m, m.call(api("os.environ.__contains__"), Arguments([left]), m.site(node))
            )
            holds = m.logic.both(holds, asked if symbol == "in" else m.logic.negate(asked))
        else:
            holds = m.logic.both(holds, compare(m, symbol, left, right))
        is_elementwise = symbol[0] in "<>=!" and (_may_be_array(left) or _may_be_array(right))
        if is_elementwise and len(node.comparisons) == 1:
            m.record(Operation(m.site(node), m.path, m.context, (left, right)))
            result = computed_from(m, symbol, (left, right))
            result.condition = holds
            return result
        left = right
    return m.boolean(holds)


def _may_be_array(value: Value) -> bool:
    return any(
        kind_of(each) in (Kind.TENSOR, Kind.ARRAY)
        or (kind_of(each) is Kind.ANY and each.variance & DATA)
        for each in options_of(value)
    )


def _sequence(m: Machine, node: cst.List | cst.Tuple | cst.Set) -> Value:
    site = m.site(node)
    sequence = m.sequence((), _SEQUENCES[type(node)], site)
    for element in node.elements:
        if isinstance(element, cst.StarredElement):
            extend(m, sequence, m.evaluate(element.value), site)
        else:
            append(m, sequence, m.evaluate(element.value), None)
    return sequence


def _dictionary(m: Machine, node: cst.Dict) -> Value:
    dictionary = m.dictionary({}, m.site(node))
    for element in node.elements:
        if isinstance(element, cst.DictElement):
            key = m.evaluate(element.key)
            set_item(m, dictionary, key, m.evaluate(element.value), m.site(element))
        else:
            merge_into(m, dictionary, m.evaluate(element.value))
    return dictionary


def _comprehend(m: Machine, clause: cst.CompFor, produce: Callable[[], None]) -> None:
    def body(item: Value) -> None:
        assign(m, clause.target, item)
        passes(0)

    def passes(index: int) -> None:
        if index < len(clause.ifs):
            test = clause.ifs[index]
            m.under(truth(m, m.evaluate(test.test)), m.site(test), lambda: passes(index + 1))
        elif clause.inner_for_in is not None:
            _comprehend(m, clause.inner_for_in, produce)
        else:
            produce()

    frame, iterable = m.frame, _counted_out(m, clause, m.evaluate(clause.iter))
    around = frame.scope
    frame.scope = Scope(file=around.file, parent=around, birth=m.path)
    for_each(m, iterable, m.site(clause), m.site(clause.iter), body)
    frame.scope = around


def _counted_out(m: Machine, clause: cst.CompFor, iterable: Value) -> Value:
    """`a, b = [make() for _ in range(2)]` makes two objects, where one pass would make one."""
    counting = made_by(iterable, "builtins.range")
    count = fixed(counting.args.first) if counting and len(counting.args.values) == 1 else None
    if type(count) is not int or not 1 < count <= _MOST_UNPACKED:
        return iterable
    statement = m.frame.scope.file.statement_of(clause)
    targets = statement.targets if isinstance(statement, cst.Assign) else ()
    is_unpacked = any(isinstance(each.target, cst.Tuple | cst.List) for each in targets)
    return m.sequence(map(Const, range(count)), "tuple") if is_unpacked else iterable


def _sequence_comprehension(
    m: Machine, node: cst.ListComp | cst.SetComp | cst.GeneratorExp
) -> Value:
    sequence = m.sequence((), _SEQUENCES[type(node)], m.site(node))
    _comprehend(m, node.for_in, lambda: append(m, sequence, m.evaluate(node.elt), None))
    return sequence


def _dict_comprehension(m: Machine, node: cst.DictComp) -> Value:
    site = m.site(node)
    result = m.dictionary({}, site)
    _comprehend(
        m,
        node.for_in,
        lambda: set_item(m, result, m.evaluate(node.key), m.evaluate(node.value), site),
    )
    return result


def _walrus(m: Machine, node: cst.NamedExpr) -> Value:
    value = m.evaluate(node.value)
    assign(m, node.target, value)
    return value


def _yield(m: Machine, node: cst.Yield) -> Value:
    if isinstance(node.value, cst.From):
        value = m.element(m.evaluate(node.value.item), m.site(node.value.item))
    else:
        value = m.evaluate(node.value) if node.value is not None else NONE
    if m.frame.on_yield is not None and value is not MISSING:
        m.frame.on_yield(value)
    return Unknown()


EVALUATORS: dict[type, Callable[[Machine, Any], Value]] = {
    cst.Name: _name,
    cst.Attribute: lambda m, node: m.attribute(
        m.evaluate(node.value), node.attr.value, m.site(node)
    ),
    cst.Call: evaluate_call,
    cst.Subscript: _subscript,
    **dict.fromkeys((cst.Integer, cst.Float, cst.SimpleString), _literal),
    cst.FormattedString: _formatted,
    cst.ConcatenatedString: lambda m, node: joined(
        m, (m.evaluate(node.left), m.evaluate(node.right))
    ),
    cst.BinaryOperation: _binary,
    cst.UnaryOperation: _unary,
    cst.BooleanOperation: _boolean,
    cst.IfExp: _conditional,
    cst.Comparison: _comparison,
    **dict.fromkeys((cst.List, cst.Tuple, cst.Set), _sequence),
    cst.Dict: _dictionary,
    **dict.fromkeys((cst.ListComp, cst.SetComp, cst.GeneratorExp), _sequence_comprehension),
    cst.DictComp: _dict_comprehension,
    cst.Lambda: define_function,
    cst.NamedExpr: _walrus,
    cst.Await: lambda m, node: m.evaluate(node.expression),
    cst.Yield: _yield,
}
