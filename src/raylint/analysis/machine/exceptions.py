"""`raise`, `try` and `with`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import libcst as cst

from raylint.analysis.machine.assignment import assign
from raylint.analysis.machine.calls import SUSPENDED, invoke
from raylint.analysis.machine.state import Machine
from raylint.analysis.trace.logic import DIVERGENT, FALSE
from raylint.analysis.trace.members import own_method
from raylint.analysis.trace.steps import Arguments, Frame
from raylint.analysis.trace.tags import Slot
from raylint.analysis.trace.values import NONE, Function, Obj, Unknown, Value, made_by
from raylint.source.parsing import Site
from raylint.source.tree import dotted_name

_CATCH_ALL = "BaseException"


def execute_raise(m: Machine, node: cst.Raise) -> None:
    raised = node.exc.func if isinstance(node.exc, cst.Call) else node.exc
    if node.exc is not None:
        m.evaluate(node.exc)
    # Only a handler that names the class counts: a catch-all mostly logs and gives up.
    if _last_name(raised) in m.context.caught - {"Exception", _CATCH_ALL}:
        m.jump(node)
    else:
        fail(m)


def fail(m: Machine) -> None:
    """Ends the present arm. The run would be over, so what follows the branch is unaffected."""
    if m.is_recording and m.logic.variance(m.path) & DIVERGENT:
        m.run.failures.append(m.path)
    m.frame.failed = m.logic.either(m.frame.failed, m.path)
    m.path = FALSE


def _last_name(node: cst.CSTNode | None) -> str:
    return (dotted_name(node) or "").rpartition(".")[2]


def _handled(handler: cst.ExceptHandler | cst.ExceptStarHandler) -> set[str]:
    if isinstance(handler.type, cst.Tuple):
        return {_last_name(element.value) for element in handler.type.elements}
    return {_last_name(handler.type) if handler.type else _CATCH_ALL}


def _recovers(handler: cst.ExceptHandler | cst.ExceptStarHandler) -> bool:
    last: cst.CSTNode = handler.body.body[-1]
    last = last.body[-1] if isinstance(last, cst.SimpleStatementLine) else last
    return not isinstance(last, cst.Raise)


def execute_try(m: Machine, node: cst.Try | cst.TryStar) -> None:
    """An error that no `raise` shows is taken to come on all ranks or none, after the body."""
    entered, context, earlier_jumps, logic = m.path, m.context, len(m.jumps), m.logic
    handlers: Sequence[cst.ExceptHandler | cst.ExceptStarHandler] = node.handlers
    m.context = context._replace(
        caught=context.caught.union(*map(_handled, filter(_recovers, handlers)))
    )
    m.execute(node.body)
    m.context = context
    raised = m.land(earlier_jumps, cst.Raise) if handlers else []
    if (orelse := node.orelse) is not None:
        m.execute(orelse.body)
    for handler in handlers:
        chance = FALSE if raised else logic.new_error()
        if any(
            logic.variance(each) & DIVERGENT
            for each in (entered, *(j.path for j in m.jumps[earlier_jumps:]))
        ):
            # Where it would strike cannot be told, so nothing is claimed about the ranks then.
            m.run.failures.append(logic.both(entered, chance))
        # On the handler's paths the body did not get as far as its own `return` or `break`.
        m.jumps[earlier_jumps:] = [
            jump._replace(path=logic.without(jump.path, chance)) for jump in m.jumps[earlier_jumps:]
        ]
        m.rejoin(entered, earlier_jumps)
        taken = logic.either(chance, logic.any_of(jump.path for jump in raised))
        site = raised[0].guards[-1].site if raised and raised[0].guards else m.site(node)
        m.under(taken, site, partial(_handle, m, handler))
        raised = []
    if node.finalbody is not None:
        m.path, left = entered, m.jumps[earlier_jumps:]
        del m.jumps[earlier_jumps:]
        m.execute(node.finalbody.body)
        m.jumps += left
    m.rejoin(entered, earlier_jumps)


def _handle(m: Machine, handler: cst.ExceptHandler | cst.ExceptStarHandler) -> None:
    if handler.name is not None:
        assign(m, handler.name.name, Unknown())
    m.execute(handler.body)


def execute_with(m: Machine, node: cst.With, index: int = 0) -> None:
    if index == len(node.items):
        m.execute(node.body)
        return
    item = node.items[index]
    manager, site = m.evaluate(item.item), m.site(item.item)

    def body(entered: Value) -> None:
        if item.asname is not None:
            assign(m, item.asname.name, entered)
        context = m.context
        m.context = context._replace(managers=(*context.managers, manager))
        if suppress := made_by(manager, "contextlib.suppress"):
            names = (value.type_name.rpartition(".")[2] for value in suppress.args.values)
            m.context = m.context._replace(caught=context.caught.union(names))
        execute_with(m, node, index + 1)
        m.context = context

    path, earlier_jumps = m.path, len(m.jumps)
    if manager.type_name == SUSPENDED:
        _around_yield(m, manager, body)
    else:
        _between_methods(m, manager, site, body)
    if made_by(manager, "contextlib.suppress"):
        m.land(earlier_jumps, cst.Raise)
    m.rejoin(path, earlier_jumps)


def _between_methods(m: Machine, manager: Value, site: Site, body: Callable[[Value], None]) -> None:
    enter, leave = own_method(manager, "__enter__"), own_method(manager, "__exit__")
    path = m.path
    body(m.call(enter, Arguments(), site) if enter else manager)
    m.path = path
    if leave is not None:
        m.call(leave, Arguments([NONE, NONE, NONE]), site)
    elif type(manager) is Obj:
        close(m, manager, site)


def close(m: Machine, manager: Obj, site: Site) -> None:
    """A generator is run at once, but what it does after a `yield` waits for its consumer."""
    frame: Frame | None = m.frame
    while frame is not None and not frame.has_yielded:
        frame = frame.caller
    if frame is None:
        m.store(manager, Slot.CLOSED, Unknown(site=site))


def _around_yield(m: Machine, manager: Value, body: Callable[[Value], None]) -> None:
    """Runs a `@contextmanager` function, and the block at its `yield`."""
    call, outside = manager.made_by, m.context
    if call is None or type(call.callee) is not Function:
        return
    left = []
    has_run = False

    def at_yield(value: Value) -> None:
        nonlocal has_run
        has_run = True
        inside, path, earlier_jumps = m.context, m.path, len(m.jumps)
        m.context = inside._replace(frame=outside.frame, caught=outside.caught)
        body(value)
        # The block's own `return` or `break` is not the generator's.
        left.extend(m.jumps[earlier_jumps:])
        del m.jumps[earlier_jumps:]
        m.context, m.path = inside, path

    invoke(m, call.callee, call.args, call, at_yield)
    m.jumps += left
    if not has_run:
        body(Unknown())
