"""What a call does with the paths that it is given."""

from __future__ import annotations

import re

import libcst as cst

from raylint.analysis.trace.networks import is_module
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import NO, Dict, Seq, Unknown, Value, fixed, is_none, made_by
from raylint.knowledge import processes as known
from raylint.knowledge.checkpoints import REPORTING_CALLBACK, WEIGHT_SAVERS
from raylint.knowledge.gpus import STARTS_OTHER_CODE
from raylint.knowledge.known import KNOWN, READERS
from raylint.knowledge.library import Parameter

_HUB_NAME = re.compile(r"(?!\.)[^/]+(?:/[^/]+)?")
_DOWNLOAD_POSITION = 4


def last_name(call: Call) -> str:
    return call.method or call.name.rpartition(".")[2]


def paths_read_by(call: Call) -> list[Value]:
    name, args = call.name, call.args
    if not all(is_none(args.get(each)) for each in known.OTHER_BASES):
        return []
    if name in known.OPENERS:
        return _if_reading(args.get(known.OPENERS[name], 0), args.get("mode", 1))
    if name in known.PATH_READERS:
        return _if_reading(call.receiver, args.get("mode", 0) if call.method == "open" else None)
    if last_name(call) == "load_from_checkpoint":
        return args.values[:1]
    parameter = KNOWN.file_readers.get(name) or _hub_parameter(call)
    given = args.get(*parameter) if parameter and not _may_be_remote(call) else None
    if isinstance(given, Dict | Seq):
        return list(given.slots.values())
    return [given] if given else []


def _if_reading(path: Value | None, mode: Value | None) -> list[Value]:
    return [path] if path and (mode is None or str(fixed(mode)).startswith("r")) else []


def _hub_parameter(call: Call) -> Parameter | None:
    is_known = call.name.partition(".")[0] in KNOWN.packages
    return KNOWN.hub_readers.get(last_name(call)) if is_known else None


def _may_be_remote(call: Call) -> bool:
    args = call.args
    if call.name.startswith("torchvision."):
        is_asked = fixed(args.get("download") or NO) is not False
        return is_asked or len(args.positional) > _DOWNLOAD_POSITION
    return last_name(call) == "load_dataset" and fixed(args.first) not in known.FILE_FORMATS


def may_name_a_hub(call: Call, text: str) -> bool:
    return _hub_parameter(call) is not None and _HUB_NAME.fullmatch(text) is not None


def only_names(call: Call) -> bool:
    """Whether it touches no file, whatever text it is given."""
    is_naming = (
        call.name.startswith(known.TOUCH_NO_FILE) or call.method in known.METHODS_WITHOUT_FILES
    )
    return is_naming and call.name not in known.OPENERS


def may_write(call: Call) -> bool:
    only_reads = bool(paths_read_by(call)) and not call.name.startswith("shutil.")
    return not only_reads and not only_names(call)


def may_write_unnamed_files(call: Call) -> bool:
    """A download, a child process, or a framework's training."""
    last = last_name(call)
    is_foreign = call.name.partition(".")[0] not in (*READERS, "", *known.TRAIN_WITHOUT_FILES)
    is_training = is_foreign and last in ("fit", "train") and not is_module(call.receiver)
    is_fetching = re.search(known.FETCHING, last) and not call.name.startswith(("torch.", "ray."))
    return is_training or bool(is_fetching) or call.name.startswith(STARTS_OTHER_CODE)


def only_demands(test: Call) -> bool:
    """Whether a test for a file only serves to fail if it is not there."""
    file, node = test.site
    kinds = cst.BaseSmallStatement | cst.BaseStatement
    statement = next(each for each in file.ancestors(node) if isinstance(each, kinds))
    if not isinstance(statement, cst.If):
        return isinstance(statement, cst.Assert)
    last = statement.body.body[-1]
    ending = last.body[-1] if isinstance(last, cst.SimpleStatementLine) else last
    return isinstance(ending, cst.Raise)


def model_saved_by(call: Call, fitted: set[Value]) -> Value | None:
    """Where it saves one. `fitted` are the estimators whose `fit` has been called."""
    savers = WEIGHT_SAVERS | known.PICKLERS
    if call.name in savers:
        saved, place = (call.args.get(*each) for each in savers[call.name])
        opening = made_by(place, "builtins.open", "path.open")
        place = opening.receiver or opening.args.first if opening else place
        return place if saved is not None and (saved in fitted or holds_weights(saved)) else None
    is_of_a_model = is_module(call.receiver) or call.method != "save_pretrained"
    return (
        call.args.first or Unknown()
        if call.method in known.WEIGHT_METHODS and is_of_a_model
        else None
    )


def holds_weights(value: Value) -> bool:
    parts = history(value, stop_at=tuple(How))
    return any(is_module(e) or (e.made_by and e.made_by.method == "state_dict") for e in parts)


def output_folder(call: Call) -> Value | None:
    """Where a framework is told to keep its own checkpoints."""
    if last_name(call).endswith("TrainingArguments") and call.args.positional:
        return call.args.positional[0]
    return next(filter(None, map(call.args.keywords.get, known.OUTPUT_KEYWORDS)), None)


def only_helps_to_save(call: Call) -> bool:
    is_opening = call.name in ("builtins.open", "path.open") and not paths_read_by(call)
    is_about_folders = call.name in known.FOLDER_MAKERS | known.EXISTENCE_TESTS
    is_beside_it = call.method == "save_pretrained" or output_folder(call) is not None
    return is_opening or is_about_folders or is_beside_it or only_names(call)


def may_keep_a_model(call: Call) -> bool:
    if call.name.startswith(STARTS_OTHER_CODE) or REPORTING_CALLBACK.match(call.name):
        return True
    is_local = call.name.partition(".")[0] in ("torch", "numpy")
    return not is_local and re.search(known.KEEPING, last_name(call)) is not None
