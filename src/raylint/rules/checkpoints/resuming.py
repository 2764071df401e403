"""Whether a job saves its progress, and whether it could take that up again."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator

from raylint.analysis.queries.reports import is_foreign, may_call_unseen, reports_of
from raylint.analysis.queries.unseen import may_hide
from raylint.analysis.syntax.scopes import parameters_of
from raylint.analysis.trace.networks import is_module
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.runs import Run, once_per_run
from raylint.analysis.trace.signatures import function_behind
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import NONE, Choice, Const, Value, is_none, made_by, options_of
from raylint.knowledge.checkpoints import (
    CHECKPOINT_MAKERS,
    CHECKPOINT_OPENERS,
    FILE_PROBES,
    FINDS_CHECKPOINT,
    WEIGHT_LOADERS,
    WEIGHT_SAVERS,
)
from raylint.knowledge.known import KNOWN, READERS
from raylint.knowledge.libraries.lightning import CHECKPOINT_CALLBACK
from raylint.knowledge.libraries.transformers import SAVE_STEPS, SAVE_STRATEGY
from raylint.rules.checkpoints.folders import (
    file_writes,
    name_within,
    opened_path,
    opens_to_read,
    spelling,
)
from raylint.rules.checkpoints.saving import checkpoint_sites, saves_never, training_arguments
from raylint.rules.checkpoints.uses import is_outside, is_used
from raylint.source.parsing import Site

_MAY_RESUME = r"resum|restor|get_checkpoint|load_?(checkpoint|ckpt|snapshot|state|weights)"
_FOREIGN_MAY_RESUME = re.compile(
    r"checkpoint|ckpt|snapshot|load_?model|^(train|fit|run|main)", re.I
)
_RESTORES = re.compile(r"resum|restor|^load_(checkpoint|state)$|(last|latest)_checkpoint", re.I)
"""These look for a checkpoint by themselves, and mostly allow for there being none."""
_LOADS = re.compile(r"(?!load_(state_dict|dataset|from_disk|dotenv))load|from_pretrained$|read_")
_LOADS_WEIGHTS = ("load_from_checkpoint", "load_weights", "load_model")
_SAVES_STATE = ("save_checkpoint", "save_state", "save_pretrained")


def progress_sites(run: Run) -> Iterator[Site]:
    """Where it saves what a second attempt could start from: for Ray, or in files of its own."""
    yield from checkpoint_sites(run)
    for call in run.calls():
        is_saver = call.name in WEIGHT_SAVERS or call.method in _SAVES_STATE
        if (is_saver and call.context.loops) or call.name == CHECKPOINT_CALLBACK:
            yield call.site
        elif call.method == "train" and (arguments := training_arguments(call)):
            making = arguments.made_by
            is_asked = making and not {SAVE_STRATEGY, SAVE_STEPS}.isdisjoint(making.args.keywords)
            if making and is_asked and saves_never(run, call) is None:
                yield making.site


@once_per_run
def asks_ray_for_checkpoint(run: Run) -> bool:
    """Whether it does something with the checkpoint that Ray keeps for it, or may."""
    function = function_behind(run.job.function) if run.job is not None else None
    # Before Ray 2.7, Tune passed it as an argument.
    if function and "checkpoint_dir" in (each.name.value for each in parameters_of(function.node)):
        return True
    if run.job is None or not run.frames or may_hide(run, _MAY_RESUME):
        return True
    if may_call_unseen(run, FINDS_CHECKPOINT, run.job.surroundings.imports_mention(_MAY_RESUME)):
        return True
    return any(is_used(run, call.result) for call in run.calls(*FINDS_CHECKPOINT)) or any(
        _may_resume_unseen(call) for call in run.calls() if is_foreign(call)
    )


def _may_resume_unseen(call: Call) -> bool:
    name = _last_name(call)
    is_given_a_model = any(is_module(e) for value in call.args.values for e in options_of(value))
    is_known_model = any(map(is_module, options_of(call.receiver)))
    sets_a_mode = name == "train" and (is_known_model or _is_pretrained(call.receiver))
    return is_given_a_model or (bool(_FOREIGN_MAY_RESUME.search(name)) and not sets_a_mode)


def _is_pretrained(model: Value | None) -> bool:
    makers = (each.made_by for each in options_of(model))
    return all(each is not None and each.name.endswith(".from_pretrained") for each in makers)


def _last_name(call: Call) -> str:
    return call.method or call.name.rpartition(".")[2]


def may_resume(run: Run, storage: Iterable[Value]) -> bool:
    """In any way. `storage` is where Ray keeps the job's checkpoints."""
    if asks_ray_for_checkpoint(run):
        return True
    written = (option for each in file_writes(run) for option in options_of(each.target))
    own = {*map(spelling, storage), *map(_place_of, written)}
    has_looked = False
    for call in filter(is_outside, run.calls()):
        has_looked |= call.name in FILE_PROBES or call.method in ("exists", "get_file_info", "ls")
        if _is_told_to_resume(call) or _reads_earlier_work(run, call, own, has_looked):
            return True
    return False


def _place_of(file: Value) -> str:
    """Where the name of a file changes, as with the epoch, its folder."""
    folder, name = posixpath.split(spelled := spelling(file))
    return folder if "\0" in name and folder else spelled


def _is_told_to_resume(call: Call) -> bool:
    if call.method in CHECKPOINT_OPENERS:
        return any(made_by(each, *CHECKPOINT_MAKERS) for each in options_of(call.receiver))
    if call.name.partition(".")[0] in READERS:
        return call.name.endswith(".checkpoint.load")
    given = [value for name, value in call.args.keywords.items() if "resume_from" in name]
    if parameter := KNOWN.resuming_parameters.get(call.name):
        given.append(call.args.get(*parameter) or NONE)
    options = (each for value in given for each in options_of(value))
    is_given = any(type(each) is not Const or each.value for each in options)
    return is_given or _RESTORES.search(_last_name(call)) is not None


def _has_own_handler(run: Run, load: Call) -> bool:
    """One around the training as a whole does not let that go on without the file."""
    around_all = any(load.context.caught <= each.context.caught for each in reports_of(run))
    return bool(load.context.caught) and not around_all


def _reads_earlier_work(run: Run, call: Call, own: set[str], has_looked: bool) -> bool:
    """The first attempt finds nothing, so a load of the job's own work cannot be a plain one."""
    name = _last_name(call)
    source = call.receiver if call.name.startswith("path.") else call.args.first
    if source is None or is_none(source) or not (_LOADS.match(name) or opens_to_read(call)):
        return False
    paths = [each for file in options_of(source) for each in options_of(opened_path(file))]
    spelled = [spelling(each) for each in paths]
    if _has_own_handler(run, call) or any(
        name_within(o, s) is not None for o in own for s in spelled
    ):
        return True
    is_optional = not run.always_reaches(call) or any(type(e) is Choice for e in history(source))
    if has_looked:
        return is_optional or any(made_by(each, *FILE_PROBES) for each in history(source))
    is_of_weights = call.name in WEIGHT_LOADERS or name in _LOADS_WEIGHTS
    return is_optional and is_of_weights and any("\0" in each for each in spelled)
