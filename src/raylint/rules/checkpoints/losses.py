"""Whether a reported value is known to be the loss: what training makes smaller."""

from __future__ import annotations

import enum
from collections.abc import Hashable, Iterable, Iterator

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.reports import reports_of
from raylint.analysis.trace.logic import WORLD_SIZE
from raylint.analysis.trace.provenance import history, inputs_of
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    NONE,
    Choice,
    Dict,
    Seq,
    Unknown,
    Value,
    default_of,
    fixed,
    is_none,
    options_of,
)
from raylint.knowledge.known import KNOWN
from raylint.knowledge.libraries.lightning import LIGHTNING_MODULE
from raylint.knowledge.libraries.transformers import LOGGED_LOSSES, TRAINERS
from raylint.knowledge.library import words
from raylint.knowledge.tensors import LOSS_FUNCTIONS
from raylint.source.parsing import Site

_KEEPING_THE_ORDER = words(
    "item detach cpu clone to float double numpy tolist mean nanmean fmean average median sum fsum "
    "min max round exp sqrt stack cat tensor as_tensor array asarray float32 float64 squeeze view "
    "gather gather_for_metrics all_gather reduce all_reduce"
)
"""The functions and methods whose result grows with their first operand."""
_EXCHANGES = ("gather", "gather_for_metrics", "reduce")
"""How the methods end that a framework has for this, whose operand is their argument."""
_SIZES = ("size", "shape", "numel")
_DEEPEST = 60


class _Is(enum.Enum):
    LOSS = enum.auto()
    COUNT = enum.auto()
    """A number that is not negative, and does not depend on how good the model is."""
    OTHER = enum.auto()


def reported_loss(run: Run, key: str) -> Site | None:
    """Where the loss is reported under the key, if nothing else ever is."""
    with run.timeline.at(run.ended):
        losses = _Losses(run)
        places = {losses.kind(v): site for site, v in _entries(run, key) if not is_none(v)}
    if losses.is_maximised or _Is.OTHER in places:
        return None
    if places:
        return places.get(_Is.LOSS)
    trainings = (call for call in run.calls() if call.name.removesuffix(".train") in TRAINERS)
    return next((call.site for call in trainings if key in LOGGED_LOSSES), None)


def _entries(run: Run, key: str) -> Iterator[tuple[Site, Value]]:
    loops = {call.site for call in run.calls(*KNOWN.loops)}
    for report in run.replay(reports_of(run)):
        if report.metrics is None and key in report.call.args.keywords:
            yield report.site, report.call.args.keywords[key]
        for _, metrics in cases_of(run, report.metrics, report.path):
            if type(metrics) is Dict and key in metrics.slots and report.site not in loops:
                yield report.site, metrics.slots[key]
    is_trial = run.job is not None and run.job.is_tuning
    steps = (f.result for f in run.frames if f.function and f.function.name == "step")
    for result in (run.result, *steps) if is_trial else ():
        for each in (e for o in options_of(result) for e in (o, *inputs_of(o))):
            if type(each) is Dict and key in each.slots and each.site is not None:
                yield each.site, each.slots[key]
    if not any(report.site not in loops for report in reports_of(run)):
        yield from _logged(run, key)


def _logged(run: Run, key: str) -> Iterator[tuple[Site, Value]]:
    """What a LightningModule logs, which Ray's callbacks report under the same name."""
    is_renamed = any(
        type(call.args.get("metrics", 0)) is Dict and not _keeps(call.args.get("metrics", 0), key)
        for call in run.calls()
        if call.name.startswith("ray.") and call.name.endswith("Callback")
    )
    names = {key, key.removesuffix("_epoch")} if not is_renamed else set()
    for call in run.replay(run.calls(f"{LIGHTNING_MODULE}.log", f"{LIGHTNING_MODULE}.log_dict")):
        first = call.args.first
        if call.method == "log" and fixed(call.args.get("name", 0)) in names:
            yield call.site, call.args.get("value", 1) or NONE
        elif type(first) is Dict:
            yield from ((call.site, first.slots[name]) for name in names if name in first.slots)


def _keeps(renaming: Value | None, key: str) -> bool:
    return type(renaming) is Dict and fixed(renaming.slots.get(key)) == key


class _Losses:
    def __init__(self, run: Run) -> None:
        calls = run.calls()
        self.is_maximised = any(
            fixed(call.args.keywords.get("maximize", NONE), True) for call in calls
        )
        # Without an optimizer, the gradient may as well be climbed.
        descends = any(call.method == "step" for call in calls)
        backward = (call for call in calls if call.method == "backward" and descends)
        minimised = [call.args.first or call.receiver for call in backward]
        minimised += (
            each.slots.get("loss") if type(each) is Dict else each
            for frame in run.frames
            if frame.function is not None and frame.function.name == "training_step"
            for each in options_of(frame.result)
        )
        options = [_unscaled(each) for value in minimised for each in options_of(value)]
        self._minimised = {_recipe(each) for each in options if type(each) is Unknown}
        self._kinds: dict[Value, _Is] = {}

    def kind(self, value: Value, depth: int = _DEEPEST) -> _Is:
        if value not in self._kinds:
            self._kinds[value] = self._work_out(value, depth) if depth else _Is.OTHER
        return self._kinds[value]

    def _work_out(self, value: Value, depth: int) -> _Is:
        if type(value) is Unknown and (_recipe(value) in self._minimised or _is_criterions(value)):
            return _Is.LOSS
        if _is_count(value):
            return _Is.COUNT
        kinds = [self.kind(each, depth - 1) for each in _operands(value)]
        if type(value) is Seq:
            # Which of its items is taken is not known, so they must be alike.
            return kinds[0] if len(set(kinds)) == 1 else _Is.OTHER
        if type(value) is Unknown and value.is_from(How.OPERATOR, "/", "**"):
            is_scaled = value.name == "/" and kinds[0] is _Is.LOSS and self._scales(value.inputs[1])
            return kinds[0] if is_scaled or kinds[1:] == [_Is.COUNT] else _Is.OTHER
        return _together(kinds)

    def _scales(self, divisor: Value) -> bool:
        """Whether nothing that went into it is a loss, or may have made it negative."""
        return not any(
            each.is_from(How.OPERATOR, "-")
            or _is_criterions(each)
            or _recipe(each) in self._minimised
            if type(each) is Unknown
            else isinstance(number := fixed(each), int | float) and number < 0
            for each in history(divisor)
        )


def _recipe(value: Value, depth: int = 4) -> Hashable:
    """Equal for what one expression gives in each pass of a loop, which terms are not."""
    if value.made_by is not None:
        return tuple(step.site for step in value.made_by.stack())
    if type(value) is not Unknown or value.how is not How.OPERATOR or not depth:
        return value.term
    return value.name, *(_recipe(each, depth - 1) for each in value.inputs)


def _together(kinds: Iterable[_Is]) -> _Is:
    found = set(kinds)
    if not found or _Is.OTHER in found:
        return _Is.OTHER
    return _Is.LOSS if _Is.LOSS in found else _Is.COUNT


def _operands(value: Value) -> list[Value]:
    """Those with which the value grows, and a quotient's divisor. No others may be known of."""
    if isinstance(value, Choice | Seq):
        return [each for each in inputs_of(value) if not is_none(each)]
    if type(value) is not Unknown:
        return []
    name = (value.made_by.method or value.made_by.name) if value.made_by else value.name
    if value.how is How.FORWARD:
        return list(value.inputs[1:])
    if value.is_from(How.OPERATOR, "+", "*", "/", "**") or name in ("builtins.min", "builtins.max"):
        return list(value.inputs)
    if value.how in (How.MERGED, How.SUBSCRIPT, How.ITEM) or value.is_from(How.ATTRIBUTE, "data"):
        return list(value.inputs[:1])
    if name.rpartition(".")[2] not in _KEEPING_THE_ORDER:
        return []
    is_a_helpers = value.made_by is not None and value.made_by.method.endswith(_EXCHANGES)
    return list(value.inputs[1:2] if is_a_helpers else value.inputs[:1])


def _is_count(value: Value) -> bool:
    number = fixed(default_of(value))
    if isinstance(number, int | float):
        return number >= 0
    if type(value) is not Unknown:
        return False
    is_size = value.how is How.PROPERTY and value.name in _SIZES
    is_position = value.how is How.ITEM and value.inputs[0].type_name == "builtins.range()"
    is_world_size = bool(value.variance & WORLD_SIZE) and not value.inputs
    return is_size or is_position or is_world_size or value.how in (How.LENGTH, How.INDEX)


def _is_criterions(value: Unknown) -> bool:
    if value.is_from(How.PROPERTY, "loss"):
        return True
    if value.how is How.FORWARD:
        layer = value.inputs[0].made_by
        return layer is not None and layer.name.startswith("torch.") and layer.name.endswith("Loss")
    call = value.made_by
    if call is None or call.receiver is not None:
        return False
    package, last = call.name.partition(".")[0], call.name.rpartition(".")[2]
    is_named = last in LOSS_FUNCTIONS or last.endswith("_loss")
    return call.name in KNOWN.loss_functions or (is_named and package in KNOWN.packages)


def _unscaled(loss: Value) -> Value:
    """What was divided for accumulation, or scaled for mixed precision."""
    while type(loss) is Unknown:
        if loss.made_by is not None and loss.made_by.method == "scale" and loss.made_by.args.first:
            loss = loss.made_by.args.first
        elif loss.is_from(How.OPERATOR, "/") and _is_count(loss.inputs[1]):
            loss = loss.inputs[0]
        else:
            break
    return loss
