"""Whether an expression that some ranks evaluate can be copied to the others."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import libcst as cst

from raylint.analysis.queries.effects import calls_by_node, only_reads
from raylint.analysis.syntax.scopes import bound_name, free_names, target_names
from raylint.analysis.trace.logic import MAY_DIFFER, RANK
from raylint.analysis.trace.provenance import held_by, history, reachable
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Call, Frame
from raylint.analysis.trace.tags import How, Slot
from raylint.analysis.trace.values import (
    Api,
    Choice,
    Const,
    Dict,
    Function,
    Kind,
    Partial,
    Seq,
    Unknown,
    Value,
    kind_of,
    options_of,
)
from raylint.source.tree import walk

_LEAVES_ARGUMENTS_ALONE = re.compile(
    r"builtins\.|logging\.|ray\.|json\.dump|pickle\.dump|torch\.save|str\.|os\.|path\."
    r"|(wandb|mlflow)\.log|.*SummaryWriter\(\)\.add_|dict\.(items|keys|values|copy)"
)
_ALWAYS_READY = ("ray", "torch", "builtins", "os", "math", "numpy", "time")
"""The packages that no call has to start before their names can be read."""
_LOOKUPS = (How.ATTRIBUTE, How.SUBSCRIPT, How.LENGTH, How.CALL)
_DIVISIONS = (cst.Divide, cst.FloorDivide, cst.Modulo)
_NEVER_COPIED = (cst.NamedExpr, cst.Await, cst.Yield, cst.Lambda)


class OtherRanks:
    """Those that are in the same call of a function, and skip some of its code."""

    def __init__(self, run: Run, frame: Frame, skipped: Sequence[cst.CSTNode]) -> None:
        self._run, self._frame = run, frame
        self._assigned = {name for part in skipped for name in _assigned_in(part)}
        logic = run.logic
        changing = list(filter(_may_change, run.calls()))
        one_sided = {call for call in changing if logic.variance(call.path) & RANK}
        given = (
            option
            for call in changing
            for value in (call.receiver, *call.args.values)
            if call in one_sided or _is_chosen_by_rank(run, value)
            for option in options_of(value)
        )
        touched = reachable(given, _parts)
        self._touched = {each.term for each in touched if not _is_immutable(each)}
        """The terms of what a method or a library may have changed on some ranks only."""
        self._started = {call.name.partition(".")[0] for call in one_sided} - {*_ALWAYS_READY}

    def can_evaluate(self, expression: cst.BaseExpression) -> bool:
        """Whether it neither raises there nor has an effect. Its value may be another."""
        uses = free_names(cst.Lambda(cst.Parameters(), expression))
        if not self._assigned.isdisjoint(use.value for use in uses):
            return False
        return all(map(self._is_valid, walk(expression)))

    def agree_on(self, expression: cst.BaseExpression) -> bool:
        value = self._frame.values.get(expression)
        if value is None or value.variance & MAY_DIFFER or not self.can_evaluate(expression):
            return False
        parts = (self._frame.values.get(node) for node in walk(expression))
        pasts = (history(each, stop_at=(How.ITEM, How.INDEX)) for each in parts if each)
        return not any(self._is_touched(each) for past in pasts for each in past)

    def _is_touched(self, value: Value) -> bool:
        if type(value) is Api:
            return value.type_name.partition(".")[0] in self._started
        return value.term in self._touched

    def _is_valid(self, node: cst.CSTNode) -> bool:
        values = self._frame.values
        if node in self._frame.rank_bound or isinstance(node, _NEVER_COPIED):
            return False
        calls = [c for c in calls_by_node(self._run).get(node, ()) if c.frame is self._frame]
        if any(type(call.callee) in (Function, Partial) for call in calls):
            return False  # A property or an operator of the project's may read anything.
        if self._takes_uneven_entries(node):
            return False
        if isinstance(node, cst.Call):
            operands = (values.get(each.value) for each in node.args)
            return bool(calls) and all(map(only_reads, calls)) and all(map(self._is_sure, operands))
        if isinstance(node, cst.CompFor):
            return self._is_sure(values.get(node.iter))
        if isinstance(node, cst.Attribute | cst.Subscript | cst.StarredDictElement):
            return self._is_sure(values.get(node.value))
        if isinstance(node, cst.BinaryOperation):
            if isinstance(node.operator, _DIVISIONS) and self._may_be_zero(node.right):
                return False
            return self._is_sure(values.get(node.left)) and self._is_sure(values.get(node.right))
        return True

    def _takes_uneven_entries(self, node: cst.CSTNode) -> bool:
        """Whether a dict that some ranks have added to is read other than by a fixed key."""
        parent, values = self._frame.scope.file.parent(node), self._frame.values
        if isinstance(parent, cst.Subscript):
            is_harmless = type(values.get(getattr(parent.slice[0].slice, "value", node))) is Const
        else:
            is_harmless = not isinstance(parent, cst.Attribute | cst.CompFor) and not (
                isinstance(parent, cst.Arg) and self._goes_to_a_builtin(parent)
            )
        holders = (each for each in options_of(values.get(node)) if isinstance(each, Dict | Seq))
        entries = (entry for holder in holders for entry in holder.slots.values())
        return not is_harmless and any(_is_chosen_by_rank(self._run, each) for each in entries)

    def _goes_to_a_builtin(self, argument: cst.Arg) -> bool:
        calls = calls_by_node(self._run).get(self._frame.scope.file.parent(argument), ())
        return any(c.name.startswith("builtins.") and c.name != "builtins.dict" for c in calls)

    def _may_be_zero(self, divisor: cst.CSTNode) -> bool:
        """A count that differs between ranks, or that only some have added to, may be 0 on one."""
        parts = [e for node in walk(divisor) for e in options_of(self._frame.values.get(node))]
        sources = (each for part in parts for each in history(part, stop_at=(How.ITEM, How.INDEX)))
        return any(each.variance & RANK for each in parts) or any(map(self._is_touched, sources))

    def _is_sure(self, value: Value | None) -> bool:
        """Whether the other ranks hold an object that takes the same operations."""
        if value is None:
            return False
        if kind_of(value) is Kind.TENSOR or _is_immutable(value):
            return True
        if value.variance & RANK and any(type(each) is not Const for each in options_of(value)):
            return False
        sources = reachable(options_of(value), _looked_up_in)
        return not any(map(self._is_touched, sources))


def _may_change(call: Call) -> bool:
    """The project's own functions do not count, since the calls that they make are in the trace."""
    is_harmless = only_reads(call) or _LEAVES_ARGUMENTS_ALONE.match(call.name)
    changes_iterator = call.name in ("builtins.next", "builtins.setattr")
    return type(call.callee) is not Function and (changes_iterator or not is_harmless)


def _is_chosen_by_rank(run: Run, value: Value | None) -> bool:
    """As the list is that `gather_object` fills on one rank."""
    gates = (gate for gate, _ in value.options) if type(value) is Choice else ()
    return any(run.logic.variance(gate) & RANK for gate in gates)


def _is_immutable(value: Value) -> bool:
    return type(value) is Const or kind_of(value) in (Kind.NUMBER, Kind.TEXT)


def _parts(value: Value) -> Sequence[Value]:
    """A change to `a.b` is one to `a`. A dict's entries are changed only where they are named."""
    is_attribute = type(value) is Unknown and value.how is How.ATTRIBUTE
    owner = value.inputs[:1] if type(value) is Unknown and is_attribute else ()
    changes = value.changes if type(value) is Unknown else None
    later = options_of(changes.slots.get(Slot.SUCCESSOR)) if changes is not None else ()
    return [*owner, *later, *(() if type(value) is Dict else held_by(value))]


def _looked_up_in(value: Value) -> Sequence[Value]:
    is_lookup = type(value) is Unknown and value.how in (*_LOOKUPS, How.MERGED)
    if type(value) is Unknown and is_lookup and value.kind is Kind.ANY:
        return [option for each in value.inputs[:1] for option in options_of(each)]
    return ()


def _assigned_in(part: cst.CSTNode) -> Iterator[str]:
    """The names that the code binds, or whose objects it changes by assignment."""
    for node in walk(part):
        target = getattr(node, "name" if isinstance(node, cst.AsName) else "target", None)
        if isinstance(node, cst.ImportAlias):
            yield bound_name(node)
        while isinstance(target, cst.Attribute | cst.Subscript):
            target = target.value
        if isinstance(target, cst.CSTNode):
            yield from (name.value for name in target_names(target))
