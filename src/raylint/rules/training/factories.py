"""The calls that build an optimizer, a scheduler or a loss whose class is chosen at run time."""

from __future__ import annotations

from raylint.analysis.queries.unseen import has_escaped
from raylint.analysis.trace.gaps import Why
from raylint.analysis.trace.provenance import held_by, history, reachable
from raylint.analysis.trace.runs import Run, once_per_run
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Api, Dict, Value, options_of
from raylint.knowledge.known import READERS


@once_per_run
def factory_calls(run: Run) -> set[Call]:
    """They are told by their result: it is stepped or, if it is made of settings alone, called."""
    calls = run.calls()
    stepped = {e for call in calls if call.method == "step" for e in options_of(call.receiver)}
    called = {call.callee for call in calls}
    made = {call: options_of(call.result) for call in calls if _is_chosen_by_a_setting(call)}
    optimizers = {each for results in made.values() for each in results}
    optimizers |= {call.result for call in calls if call.name.startswith("torch.optim.")}

    def builds(call: Call) -> bool:
        given = [each for value in call.args.values for each in options_of(value)]
        if stepped.isdisjoint(made[call]):
            return not called.isdisjoint(made[call]) and all(type(each) is Dict for each in given)
        # What is stepped in an optimizer's place wraps it, and may well average its gradients.
        return all(e in stepped or e in called for e in given if e in optimizers)

    return set(filter(builds, made))


def _is_chosen_by_a_setting(call: Call) -> bool:
    """As against one that comes out of a library that raylint does not know."""
    if not call.is_nameless:
        return False
    sources = list(history(call.callee))
    names = [each.type_name for each in sources if type(each) is Api]
    names += (each.made_by.name for each in sources if each.made_by and each.made_by.name)
    return all(name.partition(".")[0] in READERS and "distributed" not in name for name in names)


def has_escaped_beyond_factories(run: Run, parts: set[Value]) -> bool:
    if not has_escaped(run, parts):
        return False
    factories = factory_calls(run)
    others = (call for call in run.calls() if call.is_nameless and call not in factories)
    lent = [value for call in factories for value in call.args.values]
    given = [*run.given_away, *(value for call in others for value in call.args.values)]
    return (
        any(gap.why is Why.TOO_DEEP for gap in run.gaps)
        or parts.isdisjoint(reachable(lent, held_by))
        or not parts.isdisjoint(reachable(given, held_by))
    )
