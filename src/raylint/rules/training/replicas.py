"""Whether the workers' copies of a model stay alike."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from raylint.analysis.queries.order import steps_after
from raylint.analysis.queries.ranks import several_ranks_reach, takes_turns, with_several_workers
from raylint.analysis.queries.unseen import has_escaped, may_hide
from raylint.analysis.trace.devices import MOVES
from raylint.analysis.trace.logic import FALSE, LANES, RANK_TRACE, TRUE, Formula
from raylint.analysis.trace.networks import is_module, models_behind, submodules
from raylint.analysis.trace.provenance import history, ingredients, inputs_of
from raylint.analysis.trace.runs import Run, once_per_run
from raylint.analysis.trace.steps import Call, Step
from raylint.analysis.trace.tags import How, Slot
from raylint.analysis.trace.values import Api, Const, Obj, Unknown, Value, options_of
from raylint.knowledge import training as known
from raylint.knowledge.known import READERS
from raylint.knowledge.libraries.ray import PREPARE_MODEL
from raylint.knowledge.libraries.torch import DDP, DDP_CLASS
from raylint.rules.training.factories import factory_calls, has_escaped_beyond_factories
from raylint.rules.training.passes import backward_passes

_MAY_SHARE_WEIGHTS = "reduce|broadcast|gather|hook"


class BareTraining(NamedTuple):
    model: Value
    backward: Call
    wrapping: Call | None
    """The call that wraps the model, if there is one whose result is not trained."""
    other_mode: Call | None = None
    """One that does so only when a setting is not at its default."""


class LoneRestore(NamedTuple):
    load: Call
    governed: Step
    """The load, or the call that leads to it, in the function that tests the rank."""
    wrapping: Call


def _synchronizes(module: Value) -> bool:
    is_wrapper = type(module) is Obj and Slot.WRAPPED in module.slots
    return is_wrapper and module.type_name != known.LOCAL_WRAPPER


def _bare(module: Value) -> Iterator[Value]:
    if type(module) is Obj and Slot.WRAPPED in module.slots:
        for option in options_of(module.slots[Slot.WRAPPED]):
            yield from _bare(option)
    else:
        yield module


def _parts(model: Value) -> set[Value]:
    return {*submodules(model), *(each for bare in _bare(model) for each in _before_moves(bare))}


def _models_used(loss: Value) -> set[Value]:
    """With whatever else was called to compute it, which may be a model of an unknown class."""
    called = (each.made_by.callee for each in history(loss) if each.made_by is not None)
    return {*called, *(part for model in models_behind(loss) for part in submodules(model))}


@once_per_run
def _wrappers(run: Run) -> dict[Value, Call]:
    made = ((each, call) for call in run.calls() for each in options_of(call.result))
    return {each: call for each, call in made if each.made_by is call and _synchronizes(each)}


def _holds_weights(call: Call) -> bool:
    return type(call.receiver) is Unknown or call.method in known.GRADIENT_HOOKS


def _touches(call: Call, parts: set[Value]) -> bool:
    """Whether the call is given these modules, their weights or their gradients."""
    given = [*call.args.values, *(options_of(call.receiver) if _holds_weights(call) else [])]
    return any(
        each in parts or not parts.isdisjoint(submodules(each))
        for each in ingredients(given, models=parts)
    )


def bare_training(run: Run) -> Iterator[BareTraining]:
    """The models that are updated from gradients that nothing averages."""
    off = {each: call for each, call in _wrappers(run).items() if _is_off_by_default(run, call)}
    live = (
        each for each in backward_passes(run) if not (off and _is_off_by_default(run, each.call))
    )
    passes = {each: _models_used(each.loss) - off.keys() for each in live}
    # One pass through the wrapper is enough: a GAN rightly goes around it in the other.
    wrappers = {each for used in passes.values() for each in used if _synchronizes(each)}
    synchronized = {part for each in wrappers for part in _parts(each)}
    # A part that is not known, such as one of `model.children()`, may be all that is trained.
    inside = (bare for each in _wrappers(run) for bare in _bare(each) if type(bare) is Unknown)
    taken_apart = {whole for part in inside for whole in ingredients(inputs_of(part))}
    for model in _optimized(run) if passes else ():
        parts = _parts(model)
        if not synchronized.isdisjoint(parts) or any(map(_synchronizes, parts)):
            continue
        if any(is_module(each) for each in parts & taken_apart) or _is_split_up(run, parts):
            continue
        first = next((each for each, used in passes.items() if used & parts), None)
        if first is None or first.by_framework or not several_ranks_reach(run, first.call):
            continue
        is_one_of_a_kind = model.variance & RANK_TRACE
        if (
            is_one_of_a_kind
            or has_escaped_beyond_factories(run, parts)
            or _is_shared_by_hand(run, parts, first.call, has_other_mode=bool(off))
        ):
            continue
        around = [call for each, call in _wrappers(run).items() if model in _parts(each)]
        wrapping = next((call for call in around if call not in off.values()), None)
        yield BareTraining(
            model, first.call, wrapping, None if wrapping else next(iter(around), None)
        )


def _is_off_by_default(run: Run, call: Call) -> bool:
    logic = run.logic
    is_launched = logic.by_default_choices(run.base) != FALSE
    is_by_count = logic.by_default_choices(run.job.several if run.job else TRUE) == FALSE
    return is_launched and not is_by_count and logic.by_default_choices(call.path) == FALSE


def _is_split_up(run: Run, parts: set[Value]) -> bool:
    """Whether its own forward pass talks to other ranks, as when each holds a slice of it."""
    talking = (call for call in run.calls() if call.name.startswith(known.SHARES_TENSORS))
    moving = (
        call
        for call in talking
        if not all(type(each) is Const for each in options_of(call.args.first))
    )
    callers = (step.frame.call for call in moving for step in call.stack())
    return any(each is not None and each.args.first in parts for each in callers)


def _optimized(run: Run) -> list[Value]:
    """The modules whose parameters an optimizer holds, or that are updated by hand."""
    optimizers: list[Value] = []
    for call in run.calls():
        if call.name.startswith("torch.optim."):
            optimizers += call.args.values
        elif call.method == "step" and call.receiver is not None:
            optimizers.append(call.receiver)
    held = list(ingredients(optimizers or _gradients_read(run)))
    makers = (each.made_by for each in held if each.made_by is not None)
    owners = (call.receiver for call in makers if call.method == "parameters")
    sent = {each for each in owners if each is not None and _is_from_the_driver(run, each)}
    wrapped = {bare for each in _wrappers(run) for bare in _bare(each)}
    candidates = dict.fromkeys(bare for each in held for bare in _bare(each))
    return [each for each in candidates if each in wrapped or each in sent or is_module(each)]


def _is_from_the_driver(run: Run, model: Value) -> bool:
    """Such a model has no wrapper, whatever its class: one cannot be sent to a worker."""
    *_, origin = _before_moves(model)
    while type(origin) is Unknown and origin.how in (How.SUBSCRIPT, How.ATTRIBUTE):
        origin = origin.inputs[0]
    return type(origin) is Unknown and origin.serial < run.serial


def _before_moves(model: Value) -> Iterator[Value]:
    yield model
    call = model.made_by
    if type(model) is Unknown and call and call.method in MOVES and call.receiver is not None:
        yield from _before_moves(call.receiver)


def _gradients_read(run: Run) -> list[Value]:
    """Of parameters, not of inputs."""
    values = (value for frame in run.frames for value in frame.values.values())
    return [
        each for each in values if type(each) is Unknown and each.is_from(How.ATTRIBUTE, "grad")
    ]


def _is_shared_by_hand(run: Run, parts: set[Value], backward: Call, has_other_mode: bool) -> bool:
    if may_hide(run, _MAY_SHARE_WEIGHTS):
        return True
    later = set(steps_after(run, backward))
    for call in run.calls():
        if has_other_mode and _is_off_by_default(run, call):
            continue
        if "broadcast" in call.name and call.name.startswith("torch.") and call not in later:
            continue  # That only gives the replicas the same start.
        if call.name.endswith("all_reduce") and _gradients_read(run):
            return True  # They may have been copied into a flat buffer first.
        may_share = _may_share(run, call, parts) or call.method in known.GRADIENT_HOOKS
        if may_share and (call.receiver in parts or _touches(call, parts)):
            return True
    return False


def _may_share(run: Run, call: Call, parts: set[Value]) -> bool:
    """Whether an outside call could pass what it is given to the other ranks."""
    if call.name.startswith(known.SHARES_TENSORS) or call.method == "remote":
        return call.name.rpartition(".")[2] not in known.ONLY_SAVES
    if call.name.partition(".")[0] in READERS or call.method.endswith("_"):
        return False
    if call in factory_calls(run):
        return False
    if not parts.isdisjoint(ingredients([call.callee])):
        return False  # One of the model's own layers or methods.
    name = call.name.lower()
    is_optimizer = any(word in name for word in known.OPTIMIZER_WORDS)
    is_optimizer &= not any(word in name for word in known.SHARING_WORDS)
    is_outside = type(call.callee) in (Api, Unknown)
    return is_outside and not is_optimizer and not run.escaped.isdisjoint(call.args.values)


def lone_restores(run: Run) -> Iterator[LoneRestore]:
    """The loads of weights that only some ranks make, once DDP has stopped copying rank 0's."""
    loads = [call for call in run.calls() if call.method == "load_state_dict"]
    for wrapper, wrapping in _wrappers(run).items() if loads else ():
        parts = _parts(wrapper)
        if wrapper.type_name != DDP or has_escaped(run, parts) or may_hide(run, _MAY_SHARE_WEIGHTS):
            continue
        later = set(steps_after(run, wrapping))
        own = [load for load in loads if load.receiver in parts and load in later]
        for index, load in enumerate(own):
            # The other ranks may load in another arm, or all ranks may load again.
            together = run.logic.any_of(
                with_several_workers(run, other)
                for position, other in enumerate(own)
                if position >= index or not run.logic.possible(other.path, load.path)
            )
            wrapped = run.logic.both(with_several_workers(run, load), wrapping.path)
            is_lone = _depends_on_rank(run, wrapped) and _depends_on_rank(run, together)
            if is_lone and not takes_turns(run, load) and _stays_apart(run, load, own, wrapping):
                governed = (each for each in load.stack() if _depends_on_rank(run, each.path))
                yield LoneRestore(load, [load, *governed][-1], wrapping)


def _depends_on_rank(run: Run, path: Formula) -> bool:
    return len({run.logic.on_lane(path, lane) for lane in range(LANES)}) > 1


def _stays_apart(run: Run, load: Call, loads: list[Call], wrapping: Call) -> bool:
    parts = {part for each in options_of(wrapping.result) for part in _parts(each)}
    later = [step for step in steps_after(run, load) if type(step) is Call]
    for call in (each for each in later if run.logic.possible(each.path, wrapping.path)):
        wraps_again = call.name in (PREPARE_MODEL, DDP_CLASS)
        if call.method.startswith("_sync") and call.receiver in parts:
            return False
        if (wraps_again or _may_share(run, call, parts)) and _touches(call, parts):
            return False
    passes = [each.call for each in backward_passes(run)]
    if not passes:
        return True
    in_a_row = [other for other in loads if other.path == load.path]
    is_swapped_back = len(in_a_row) > 1 and _touches(in_a_row[-1], parts)
    # Loading the best weights to test or export them, when training is over, does no harm.
    return not is_swapped_back and any(
        call in later or not set(call.context.loops).isdisjoint(load.context.loops)
        for call in passes
    )
