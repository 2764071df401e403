"""The calls by which a driver takes up an earlier run of a Tuner, or of a V1 trainer."""

from __future__ import annotations

from raylint.analysis.queries.order import steps_after
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import NONE, fixed, is_none, options_of
from raylint.knowledge.checkpoints import DEFAULT_STORAGE, RUN_CONFIGS
from raylint.knowledge.known import TRAINER_NAMES
from raylint.knowledge.libraries.ray import TUNER
from raylint.knowledge.versions import Target
from raylint.rules.checkpoints.folders import spelling
from raylint.rules.checkpoints.uses import is_used

_FITS = frozenset(f"{name}().fit" for name in (TUNER, *TRAINER_NAMES))


def is_restorers(call: Call, method: str, target: Target) -> bool:
    """Whether it calls that class method. Those of V2's trainers only raise."""
    owner, _, last = call.name.rpartition(".")
    owner = owner.removesuffix("()")
    return last == method and (owner == TUNER or (owner in TRAINER_NAMES and not target.v2))


def is_abandoned(run: Run, restore: Call) -> bool:
    """Whether what it returns is not used, and something else is fitted instead."""
    later = (each for each in steps_after(run, restore) if type(each) is Call)
    is_replaced = any(c.name in _FITS and run.logic.possible(c.path, restore.path) for c in later)
    if restore.is_dropped:
        # On an instance it can only be meant to change that, wherever it is fitted.
        return is_replaced or (restore.receiver is not None and not restore.context.caught)
    return is_replaced and not is_used(run, restore.result)


def storage_asked_about(run: Run, asking: Call) -> list[Call]:
    """The run configs whose `storage_path` is the very path that `can_restore` is given."""
    asked = {spelling(each) for each in options_of(asking.args.get("path", 0))}
    configs = [c for c in run.calls(*RUN_CONFIGS) if fixed(c.args.get("name", 0)) not in ("", ".")]
    found = [config for config in configs if _storage_of(config) == asked]
    # One run's folder may be the storage of others, such as those that its trials start.
    return [] if any(_folders_of(config) == asked for config in configs) else found


def _storage_of(config: Call) -> set[str]:
    paths = options_of(config.args.get("storage_path", 1) or NONE)
    return {DEFAULT_STORAGE if is_none(each) else spelling(each) for each in paths}


def _folders_of(config: Call) -> set[str]:
    names = options_of(config.args.get("name", 0))
    return {f"{storage}/{spelling(name)}" for storage in _storage_of(config) for name in names}
