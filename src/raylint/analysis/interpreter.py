"""The machine, put together from its parts and the models of the libraries."""

from __future__ import annotations

import libcst as cst

from raylint.analysis import dispatch
from raylint.analysis.libraries.python import iteration
from raylint.analysis.machine.attributes import get_attribute
from raylint.analysis.machine.calls import call_value
from raylint.analysis.machine.expressions import EVALUATORS, evaluate_call
from raylint.analysis.machine.loops import alike
from raylint.analysis.machine.state import Machine
from raylint.analysis.machine.statements import execute_block
from raylint.analysis.trace.steps import Arguments, Call
from raylint.analysis.trace.values import MISSING, Const, Unknown, Value, next_serial
from raylint.source.parsing import Site


class Interpreter(Machine):
    def evaluate(self, node: cst.BaseExpression, dropped: bool = False) -> Value:
        self.budget.steps += 1
        path, start = self.path, next_serial()
        if dropped and type(node) is cst.Call:
            value = evaluate_call(self, node, dropped)
        elif (evaluator := EVALUATORS.get(type(node))) is not None:
            value = evaluator(self, node)
        else:
            value = Const(...) if type(node) is cst.Ellipsis else MISSING
        if value is MISSING:
            value = Unknown()
        self.context.frame.values[node] = value
        self.record_execution(node, path, start, value)
        return value

    def execute(self, block: cst.BaseSuite | cst.Module) -> None:
        execute_block(self, block)

    def call(self, callee: Value, args: Arguments, site: Site, dropped: bool = False) -> Value:
        return call_value(self, callee, args, site, dropped)

    def attribute(self, value: Value, name: str, site: Site) -> Value:
        return get_attribute(self, value, name, site)

    def element(self, iterable: Value, site: Site) -> Value:
        return alike(self, iteration.element(self, iterable, site))

    def call_outside(self, call: Call) -> Value:
        return dispatch.call_outside(self, call)

    def outside_attribute(self, value: Value, name: str, site: Site) -> Value:
        return dispatch.outside_attribute(self, value, name, site)

    def outside_decorator(self, name: str, args: Arguments, definition: Value) -> Value:
        return dispatch.outside_decorator(name, args, definition)

    def outside_item(self, value: Value, key: Value, site: Site) -> Value:
        return dispatch.outside_item(self, value, key, site)
