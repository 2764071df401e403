"""Loops. A short, known one is unrolled; any other is run once, on a state that covers them all."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

import libcst as cst

from raylint.analysis.machine.containers import key_value
from raylint.analysis.machine.state import Machine
from raylint.analysis.trace.logic import DIVERGENT, FALSE, MAY_DIFFER, PER_PASS, TRUE, Formula
from raylint.analysis.trace.steps import Loop
from raylint.analysis.trace.tags import How, Slot
from raylint.analysis.trace.values import (
    MISSING,
    REST,
    Choice,
    Const,
    Dict,
    Holder,
    Seq,
    Text,
    Unknown,
    Value,
    exact_items,
    identity,
    is_own_code,
    may_be_missing,
    next_serial,
    options_of,
)
from raylint.source.parsing import Site

_OF_A_PASS = (How.ITEM, How.INDEX, How.BATCH)
_MAX_UNROLLED = 8
_MAX_COPIES = 64
_MAX_EXTRA_PASSES = 4
_MAX_RETRIED_NESTING = 5
_RETRY_IN_PASSES = 4

Address = tuple[Holder, Hashable]


def for_each(
    m: Machine, iterable: Value, site: Site, source: Site, body: Callable[[Value], None]
) -> Formula:
    """Runs the body on the items of the value at `source`. Returns the paths that `break` out."""
    items = _known_items(m, iterable)
    if items is not None:
        return _unroll(m, items, site, body)
    item = m.element(iterable, source)
    uneven = 0
    for option in options_of(iterable):
        if isinstance(option, Holder) and Slot.UNEVEN in option.slots:
            uneven |= option.slots[Slot.UNEVEN].variance

    def one_pass() -> None:
        if uneven:
            leave_unless(m, m.logic.fact(("more", iterable.term), uneven), site)
        _with_item(m, _anew(m, item), site, body)

    return repeat(m, site, iterable, one_pass)


def _known_items(m: Machine, iterable: Value) -> Sequence[Value] | None:
    if not isinstance(iterable, Seq | Dict) or REST in iterable.slots or m.budget.is_spent:
        return None
    items = iterable.slots.values()
    # Plain values can be merged at little loss. Functions and configs cannot.
    parts = (part for item in items for part in exact_items(item) or [item])
    is_plain = not any(is_own_code(each) or type(each) is Dict for each in parts)
    if (is_plain and len(items) > _MAX_UNROLLED) or len(items) * m.copies > _MAX_COPIES:
        return None
    if type(iterable) is Seq:
        return list(iterable.slots.values())
    return [m.select(m.absence(v), MISSING, key_value(k)) for k, v in iterable.slots.items()]


def alike(m: Machine, item: Value) -> Value:
    """One item for options that come from one source, as with `tqdm(rows)` on rank 0 alone."""
    if type(item) is not Choice or may_be_missing(item):
        return item
    options = options_of(item)
    sources = {(each.how, each.inputs) if type(each) is Unknown else None for each in options}
    if len(sources) == 1 and (source := sources.pop()) and source[0] in _OF_A_PASS:
        return options[0]
    rows = [exact_items(each) or () for each in options if each.type_name == "tuple"]
    if len(rows) < len(options) or len(set(map(len, rows))) > 1 or not rows[0]:
        return item
    gates = [gate for gate, _ in item.options]
    columns = (m.choose(zip(gates, column, strict=True)) for column in zip(*rows, strict=True))
    return m.sequence((alike(m, column) for column in columns), "tuple")


def _anew(m: Machine, item: Value) -> Value:
    """The next iteration's item: like the last one's, but not equal to it."""
    if type(item) is Seq and item.type_name == "tuple" and REST not in item.slots:
        return m.sequence((_anew(m, part) for part in item.slots.values()), "tuple")
    if type(item) is Unknown:
        m.amend(item, term=next_serial(), variance=item.variance | PER_PASS)
    return item


def _with_item(m: Machine, item: Value, site: Site, body: Callable[[Value], None]) -> None:
    there = TRUE if item is MISSING else m.logic.negate(m.absence(item))
    m.under(there, site, lambda: body(m.present(item)))


def _unroll(
    m: Machine, items: Sequence[Value], site: Site, body: Callable[[Value], None]
) -> Formula:
    entered, earlier_jumps, copies = m.path, len(m.jumps), m.copies
    m.copies *= max(len(items), 1)
    for item in items:
        if item is not MISSING:
            _with_item(m, item, site, body)
        m.land(earlier_jumps, cst.Continue)
        m.rejoin(entered, earlier_jumps)
    m.copies = copies
    broken = m.logic.any_of(jump.path for jump in m.land(earlier_jumps, cst.Break))
    m.rejoin(entered, earlier_jumps)
    return broken


def leave_unless(m: Machine, condition: Formula, site: Site) -> None:
    """A loop's own test. If the ranks agree on it, the loop is simply taken to go on."""
    condition = m.logic.given(condition, m.path)
    if condition == FALSE or m.logic.variance(condition) & DIVERGENT:
        m.under(m.logic.negate(condition), site, lambda: m.jump(_LOOP_ENDS))


_LOOP_ENDS = cst.Break()


def repeat(m: Machine, site: Site, iterable: Value | None, one_pass: Callable[[], None]) -> Formula:
    """Runs a loop's body until what it changes is general enough, and records the last pass.

    A loop inside a pass that is not recorded is run only once, so nesting costs little.
    """
    entered, context, earlier_jumps = m.path, m.context, len(m.jumps)
    run, is_recording, older_than = m.run, m.is_recording, next_serial()
    sizes = [
        (each, len(each))
        for each in (run.steps, run.executions, run.jobs, run.frames, run.failures)
    ]
    general: dict[Address, Hashable] = {}
    passes = 0

    def run_body(records: bool) -> tuple[Loop, dict[Address, Value]]:
        """Gives what the slots that it changes held before."""
        nonlocal passes
        passes += 1
        for recorded, size in sizes:
            del recorded[size:]
        del m.jumps[earlier_jumps:]
        loop = Loop(site, context.frame, entered, iterable)
        m.context = context._replace(loops=(*context.loops, loop))
        m.path, m.is_recording, earlier_changes = entered, records, len(m.journal)
        one_pass()
        m.path = entered
        changes = reversed(m.journal[earlier_changes:])
        return loop, {
            (target, key): old
            for target, key, old in changes
            if isinstance(target, Holder) and target.serial < older_than
        }

    def generalise(before: dict[Address, Value]) -> bool:
        """False if the state at the top of the pass was general enough already."""
        changes = {slot: (m.on_this_path(old), m.load(*slot)) for slot, old in before.items()}
        shapes = {slot: _shape(m, *change) for slot, change in changes.items()}
        grown = [slot for slot, shape in shapes.items() if general.get(slot) != shape]
        if passes > 1:
            grown = [slot for slot in grown if slot in general or not _is_added(m, slot[0])]
        if not grown:
            return False
        general.update(shapes)
        for (holder, key), change in changes.items():
            m.store(holder, key, _generalised(m, *change))
        return True

    # A budget that runs out during the first pass must not keep the body out of the trace.
    is_run_once = not is_recording or m.budget.is_spent
    loop, changed = run_body(records=is_recording and is_run_once)
    generalise(changed)
    if not is_run_once:
        used = m.budget.used
        loop, changed = run_body(records=True)
        # Each loop that is recorded twice doubles the cost of those inside it. A second record
        # that the budget cuts short would show less than the first.
        is_affordable = m.budget.left > _RETRY_IN_PASSES * (m.budget.used - used)
        if len(context.loops) < _MAX_RETRIED_NESTING and generalise(changed) and is_affordable:
            for _ in range(_MAX_EXTRA_PASSES):
                if not generalise(run_body(records=False)[1]):
                    break
            loop = run_body(records=True)[0]
    m.context, m.is_recording = context, is_recording
    m.land(earlier_jumps, cst.Continue)
    loop.exits = m.jumps[earlier_jumps:]
    breaks = m.land(earlier_jumps, cst.Break)
    # The loop may be empty, so what follows it is not dead. For the ranks, it is taken not to be.
    happens = m.logic.new_fact()
    for index, jump in enumerate(m.jumps[earlier_jumps:], earlier_jumps):
        if not m.logic.variance(jump.path) & DIVERGENT:
            m.jumps[index] = jump._replace(path=m.logic.both(jump.path, happens))
    m.rejoin(entered, earlier_jumps)
    written = (jump.path for jump in breaks if jump.site.node is not _LOOP_ENDS)
    return m.logic.both(m.logic.any_of(written), happens)


def _is_added(m: Machine, holder: Holder) -> bool:
    """Whether it holds what is set on an unknown value. Each pass makes new ones of those."""
    return type(holder) is Holder and holder.serial == 0 and holder is not m.group


def _shape(m: Machine, old: Value, new: Value) -> Hashable:
    """What a later iteration could learn from a slot that an earlier one could not."""
    options = [*options_of(old), *options_of(new)]
    variance = (m.variance(old) | m.variance(new)) & MAY_DIFFER
    if any(map(_is_computed, options)):
        return variance
    return variance, frozenset(each.term for each in options if type(each) is Const)


def _is_computed(value: Value) -> bool:
    return type(value) in (Unknown, Text) or (type(value) is Const and not value.is_literal)


def _generalised(m: Machine, old: Value, new: Value) -> Value:
    """What a slot can hold at the top of any iteration, given one iteration's change to it."""
    if identity(old) == identity(new):
        return new
    # Its conditions are those of an earlier pass, so little is lost with them.
    either = m.select(m.logic.new_fact(), m.abridged(new, m.logic.is_unwieldy), old)
    earlier = {identity(each) for each in options_of(old)}
    if not any(_is_computed(each) and identity(each) not in earlier for each in options_of(new)):
        return either
    options = either.options if type(either) is Choice else ((TRUE, either),)
    # None and objects keep their identity, since code tests for them.
    plain = [(gate, each) for gate, each in options if _is_plain(each)]
    is_plain = m.logic.any_of(gate for gate, _ in plain)
    merged = m.blur(m.choose((m.logic.given(gate, is_plain), each) for gate, each in plain))
    merged.term, merged.variance = next_serial(), merged.variance | PER_PASS
    return m.select(is_plain, merged, either)


def _is_plain(value: Value) -> bool:
    return type(value) in (Unknown, Text) or (type(value) is Const and value.value is not None)
