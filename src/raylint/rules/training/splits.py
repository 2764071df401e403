"""Whether the ranks hold the same rows: random splits, their seeds, and data chosen by rank."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import libcst as cst

from raylint.analysis.queries.order import calls_before, steps_after
from raylint.analysis.queries.ranks import lanes_reaching
from raylint.analysis.queries.unseen import may_hide
from raylint.analysis.syntax.scopes import parameters_of, words_in
from raylint.analysis.trace.logic import RANDOM, RANK, RANK_TRACE
from raylint.analysis.trace.members import class_member
from raylint.analysis.trace.provenance import ingredients
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import NONE, YES, Function, Obj, Value, fixed, is_none
from raylint.knowledge import training as known
from raylint.knowledge.known import FRAMEWORKS, KNOWN, RANDOM_PREFIXES, READERS
from raylint.knowledge.library import EVERY_GENERATOR
from raylint.source.parsing import ParsedFile
from raylint.source.tree import dotted_name, walk

_MAY_SEED_OR_SHARE = "|".join((*known.SEEDING_WORDS, "rng_state|set_state|reproducib|broadcast"))


class Split(NamedTuple):
    call: Call
    rows: list[Value]
    library: str
    """Whose global generator it draws from, unless it is given a seed."""
    seed_keyword: str
    seed: Value | None


def split_at(call: Call) -> Split | None:
    """The call as a random split, if it is one."""
    args = call.args
    if call.name == known.RANDOM_SPLIT:
        rows = [args.first] if args.first is not None else []
        return Split(call, rows, known.TORCH, "generator", args.get("generator", 2))
    if fixed(args.get("shuffle") or YES) is not True:
        return None
    if call.name in known.SKLEARN_SPLITS:
        rows = [*args.positional, *filter(None, [args.more_positional])]
        return Split(call, rows, known.NUMPY, "random_state", args.get("random_state"))
    is_hugging_faces = call.method == "train_test_split" and any(
        each.type_name.startswith("datasets.") for each in ingredients([call.callee])
    )
    if is_hugging_faces:
        seed = args.get("seed") or args.get("generator")
        return Split(call, [call.callee], known.NUMPY, "seed", seed)
    return None


def deciding_seed(run: Run, split: Split) -> Call | None:
    """The last call before the split that sets the global generator on every rank."""
    ranks = lanes_reaching(run, split.call.path)
    for call in reversed(calls_before(run, split.call)):
        if _sets_seed(call, split.library) and set(ranks) <= set(lanes_reaching(run, call.path)):
            return call
    return None


def _sets_seed(call: Call, library: str) -> bool:
    if call.name in KNOWN.seeders:
        return KNOWN.seeders[call.name] in (library, EVERY_GENERATOR)
    is_foreign = call.name.partition(".")[0] not in READERS
    is_told_to = call.is_dropped or call.name.partition(".")[0] in FRAMEWORKS
    words = [call.name, *(call.args.keywords if is_told_to else ())]
    return is_foreign and any(map(_is_about_seeds, words))


def _is_about_seeds(name: str) -> bool:
    return any(word in name.lower() for word in known.SEEDING_WORDS)


def differs_between_ranks(run: Run, split: Split) -> bool:
    if split.call not in run.steps or may_hide(run, _MAY_SEED_OR_SHARE):
        return False
    if not is_none(split.seed):
        return _varies([split.seed or NONE])
    if (seeding := deciding_seed(run, split)) is not None:
        seed = seeding.args.get("seed", 0) or NONE
        return _varies([seed]) or fixed(seeding.args.get("device_specific")) is True
    return not any(map(_seeds_on_import, _imported_by_worker(run)))


def _varies(seeds: Iterable[Value]) -> bool:
    return any(seed.variance & (RANK | RANK_TRACE | RANDOM) for seed in seeds)


def _imported_by_worker(run: Run) -> set[ParsedFile]:
    """A module's top level runs again in each worker. The script's does not."""
    scopes = {frame.scope.globals for frame in run.frames}
    return {each.file for each in scopes if fixed(each.slots.get("__name__")) != "__main__"}


def _seeds_on_import(file: ParsedFile) -> bool:
    lines = (each for each in file.module.body if isinstance(each, cst.SimpleStatementLine))
    calls = (node for line in lines for node in walk(line) if isinstance(node, cst.Call))
    return any(_is_about_seeds(dotted_name(call.func) or "") for call in calls)


def is_agreed_afterwards(run: Run, split: Split) -> bool:
    """Whether one rank's split may be sent to the others."""
    later = (step for step in steps_after(run, split.call) if type(step) is Call)
    broadcasts = run.replay(call for call in later if "broadcast" in call.name)
    sent = [each.made_by for call in broadcasts for each in ingredients(call.args.values)]
    return split.call in sent


def only_samples(run: Run, split: Split) -> bool:
    """True for a lone `part, _ = random_split(...)`, which keeps no rows for validation."""
    statement = split.call.site.statement.node
    target = statement.targets[0].target if isinstance(statement, cst.Assign) else None
    if not isinstance(target, cst.Tuple) or len(run.calls(split.call.name)) > 1:
        return False
    kept = [each for each in target.elements if dotted_name(each.value) != "_"]
    return 2 * len(kept) <= len(target.elements)


def is_own_data(run: Run, data: Iterable[Value]) -> bool:
    """Whether each rank may have rows of its own: chosen by rank, or drawn at random."""
    parts = set(ingredients(data))
    if any(_is_own(run, part) for part in parts):
        return True
    return any(
        call.method in known.RANDOM_FILLS or (call.is_dropped and _varies(call.args.values))
        for call in run.calls()
        if call.receiver in parts
    )


def _is_own(run: Run, part: Value) -> bool:
    if part.variance & (RANK | RANK_TRACE):
        return True
    if type(part) is Obj and part.cls is not None:
        getter = class_member(part.cls.lineage, "__getitem__")
        return type(getter) is Function and (_ignores_index(getter) or _uses_rank(getter))
    if type(part) is Function:
        return _uses_rank(part)
    if part.made_by is None:
        return False
    if (split := split_at(part.made_by)) is not None:
        return differs_between_ranks(run, split)
    return bool(part.variance & RANDOM) and part.made_by.name.startswith(RANDOM_PREFIXES)


def _uses_rank(function: Function) -> bool:
    """For a function that only a library calls, so that the trace does not show what it does."""
    words = words_in(function.node.body)
    enclosed = filter(None, map(function.scope.slots.get, words))
    asks = any(name.rpartition(".")[2] in words for name in KNOWN.rank_calls if "get_" in name)
    return asks or any(each.variance & (RANK | RANK_TRACE) for each in enclosed)


def _ignores_index(getter: Function) -> bool:
    """Such a dataset makes up each row as it is asked for one."""
    indices = {each.name.value for each in parameters_of(getter.node)[1:]}
    return indices.isdisjoint(words_in(getter.node.body))
