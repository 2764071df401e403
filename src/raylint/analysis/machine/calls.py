"""Calls: a project's function is run with its arguments, and anything else goes to a model."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import libcst as cst

from raylint.analysis.machine.budget import MAX_CALL_DEPTH, MAX_RECURSION
from raylint.analysis.machine.choices import MAX_OPTIONS
from raylint.analysis.machine.classes import instantiate
from raylint.analysis.machine.containers import add_to_rest, merge_into
from raylint.analysis.machine.names import resolved
from raylint.analysis.machine.state import Machine
from raylint.analysis.machine.unseen import add_reach, skip
from raylint.analysis.syntax.scopes import is_generator
from raylint.analysis.trace.gaps import Gap, Why
from raylint.analysis.trace.members import own_method
from raylint.analysis.trace.provenance import merged_into, reachable
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Arguments, Call, Frame
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    MISSING,
    NONE,
    REST,
    Choice,
    Class,
    Const,
    Function,
    Obj,
    Partial,
    Scope,
    Seq,
    Unknown,
    Value,
    exact_items,
    is_own_code,
    overridable,
)
from raylint.source.parsing import Site

SUSPENDED = "contextmanager"
"""The `type_name` of a call of a `@contextmanager` function, which runs when `with` enters it."""


def arguments_of(m: Machine, node: cst.Call) -> Arguments:
    args = Arguments()
    for argument in node.args:
        value, site = m.evaluate(argument.value), m.site(argument.value)
        if argument.keyword is not None:
            args.keywords[argument.keyword.value] = value
        elif argument.star == "**":
            unpacked = m.dictionary({})
            merge_into(m, unpacked, value)
            if REST in unpacked.slots:
                args.more_keywords = m.present(unpacked.slots.pop(REST))
            args.keywords.update({str(key): m.narrow(item) for key, item in unpacked.slots.items()})
        elif argument.star == "*" and (items := exact_items(value)) is None:
            args.more_positional = m.element(value, site)
        elif args.more_positional is None:
            args.positional += (items or ()) if argument.star else [value]
    return args


def call_value(m: Machine, callee: Value, args: Arguments, site: Site, dropped: bool) -> Value:
    if type(callee) is Choice:
        return m.each(callee, site, lambda each: m.call(each, args, site, dropped))
    if type(callee) is Partial:
        positional, keywords = (
            [*callee.positional, *args.positional],
            callee.keywords | args.keywords,
        )
        more_keywords = args.more_keywords or callee.more_keywords
        filled = Arguments(positional, keywords, args.more_positional, more_keywords)
        return m.call(callee.callee, filled, site, dropped)
    if type(callee) is Const:
        return Unknown()
    if method := own_method(callee, "__call__"):
        return m.call(method, args, site, dropped)
    call = Call(site, m.path, m.context, callee, args, is_dropped=dropped)
    m.record(call)
    if type(callee) is Function:
        if callee.is_context_manager:
            call.result = Obj(type_name=SUSPENDED, made_by=call, birth=m.path)
        else:
            call.result = invoke(m, callee, args, call)
    elif type(callee) is Class:
        call.result = instantiate(m, callee, call)
    else:
        call.result = m.call_outside(call)
        if forgotten := _forgotten_code(call):
            reason = f"this may run any of more than {MAX_OPTIONS} of the project's definitions"
            add_reach(m, m.run.unseen, forgotten)
            m.lose_track(Gap(site, Why.TOO_MANY_OPTIONS, reason))
    return call.result


def _forgotten_code(call: Call) -> list[Value]:
    """The project's code that the call would have run, had its callee not been blurred."""
    blurred = call.receiver or call.callee
    if type(blurred) is not Unknown or blurred.how is not How.MERGED:
        return []
    options = list(reachable([blurred], merged_into))
    if call.receiver is not None:
        return [method for each in options if (method := own_method(each, call.method))]
    return list(filter(is_own_code, options))


def invoke(
    m: Machine,
    function: Function,
    args: Arguments,
    call: Call | None,
    on_yield: Callable[[Value], None] | None = None,
) -> Value:
    """Runs the function's body. With no `call`, it is the first frame of a run."""
    # The methods under one decorator share its wrapper's node, but not their allowance.
    account = (function if function.owner else function.node, m.run, m.is_recording)
    gap = _reason_to_skip(m, function, call, account) if call is not None else None
    # A launcher that is skipped must still get a run of its own.
    if gap is None or m.run.side is not Side.DRIVER:
        m.mark_reached(function)
    if call is not None and gap is not None:
        return skip(m, call, gap)
    scope = Scope(file=function.scope.file, parent=function.scope, birth=m.path)
    scope.slots.update(_bound_parameters(m, function, args))
    frame = Frame(scope, function, call, on_yield=on_yield)
    yielded = None
    if on_yield is None and _is_generator(m, function):
        yielded = m.sequence((), "generator", call.site if call else None)
        yielded.made_by = call
        frame.on_yield = partial(_collect, m, frame, yielded)
    if m.is_recording:
        m.run.frames.append(frame)
    entered, context, earlier_jumps, steps = m.path, m.context, len(m.jumps), m.budget.used
    m.context = context._replace(frame=frame, managers=context.managers + function.managers)
    if function.rank_zero_only is not None and m.run.side is Side.WORKER:
        m.under(m.logic.lanes[0], function.rank_zero_only, lambda: _run_body(m, function))
    else:
        _run_body(m, function)
    returned = m.logic.any_of(jump.path for jump in m.land(earlier_jumps, cst.Return))
    m.context = context
    m.rejoin(entered, earlier_jumps)
    m.budget.charge(account, steps)
    if yielded is not None:
        return yielded
    if function.rank_zero_only is not None:
        return m.select(m.logic.given(returned, entered), m.present(frame.result), NONE)
    return m.present(frame.result)


def _collect(m: Machine, frame: Frame, items: Seq, value: Value) -> None:
    frame.has_yielded = True
    add_to_rest(m, items, value, None)


def _run_body(m: Machine, function: Function) -> None:
    node = function.node
    if isinstance(node, cst.Lambda):
        give_back(m, m.evaluate(node.body))
        return
    m.execute(node.body)
    m.path = m.logic.without(m.path, m.frame.failed)
    give_back(m, NONE)


def give_back(m: Machine, value: Value) -> None:
    frame = m.frame
    if m.path:
        frame.result = m.merge(m.logic.given(m.path, frame.scope.birth), value, frame.result)


def _is_generator(m: Machine, function: Function) -> bool:
    if function.node not in m.generators:
        could_be = "yield" in function.scope.file.text
        m.generators[function.node] = could_be and is_generator(function.node)
    return m.generators[function.node]


def _reason_to_skip(m: Machine, function: Function, call: Call, account: object) -> Gap | None:
    frames, name = [step.frame for step in call.stack()], f"{function.qualified_name}()"
    alike = [each for each in frames if each.function and each.function.node is function.node]
    same = [each for each in alike if each.function is function and _is_on_same_object(each, call)]
    # Where an unknown condition decides whether it goes on, two levels have shown all of it.
    if len(same) > 1 and not _is_certain(same[0], call):
        return Gap(call.site, Why.RECURSION, f"{name} is recursive")
    if len(frames) > MAX_CALL_DEPTH:
        return Gap(call.site, Why.TOO_DEEP, f"{name} is more than {MAX_CALL_DEPTH} calls deep")
    is_admitted = len(alike) < MAX_RECURSION and m.budget.admits(account, m.run.serves_a_job)
    # A job's own function is followed whatever else is.
    if is_admitted or (len(frames) == 1 and m.run.job is not None and m.frame.function is None):
        return None
    return Gap(call.site, Why.CALL_BUDGET, f"{name} is too costly to follow", name)


def _is_on_same_object(frame: Frame, call: Call) -> bool:
    """A method that is in use for several objects at once is not recursive."""
    earlier = frame.call.args.first if frame.call is not None else None
    is_method = frame.function is not None and frame.function.owner is not None
    is_older = type(first := call.args.first) is Obj and first.serial < frame.scope.serial
    return not is_method or not is_older or earlier is first


def _is_certain(frame: Frame, call: Call) -> bool:
    """Whether the call is made whenever the frame is entered."""
    entry = frame.call
    return entry is not None and (entry.path, entry.context.loops) == (
        call.path,
        call.context.loops,
    )


def _bound_parameters(m: Machine, function: Function, args: Arguments) -> dict[str, Value]:
    params = function.node.params
    keywords, bound = dict(args.keywords), {}
    ordered = [*params.posonly_params, *params.params]
    for position, parameter in enumerate([*ordered, *params.kwonly_params]):
        name, is_positional = parameter.name.value, position < len(ordered)
        if is_positional and position < len(args.positional):
            bound[name] = args.positional[position]
            continue
        more = (args.more_positional if is_positional else None) or args.more_keywords
        default = partial(_default_for, m, function, name, more)
        bound[name] = m.present(keywords.pop(name, MISSING), default)
    if isinstance(params.star_arg, cst.Param):
        rest = m.sequence(args.positional[len(ordered) :], "tuple")
        if args.more_positional is not None:
            rest.slots[REST] = args.more_positional
        bound[params.star_arg.name.value] = rest
    if params.star_kwarg is not None:
        extra = m.dictionary(dict(keywords.items()))
        if args.more_keywords is not None:
            extra.slots[REST] = args.more_keywords
        bound[params.star_kwarg.name.value] = extra
    return bound


def _default_for(m: Machine, function: Function, name: str, more: Value | None) -> Value:
    """`more` is what a `*` or `**` at the call may give instead."""
    default = function.defaults.get(name)
    default = default and resolved(m, default)
    if default is None or more is not None or function.is_command:
        default = overridable(default, more)
    if function.is_command and type(default) is Unknown:
        return m.modules.commands.option(function, name, default)
    return default


def unknown_arguments(*first: Value) -> Arguments:
    """For a call that the project does not show."""
    return Arguments(list(first), more_positional=Unknown(), more_keywords=Unknown())
