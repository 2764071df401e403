"""The trainers of Transformers and TRL."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial

from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.hooks import callbacks_of, each_listed, new_trainer, run_loop
from raylint.analysis.outside.registry import SYNC_TESTS, models
from raylint.analysis.trace.signatures import function_behind
from raylint.analysis.trace.steps import Arguments, Call
from raylint.analysis.trace.tags import How, Slot
from raylint.analysis.trace.values import (
    NONE,
    REST,
    Const,
    Function,
    Obj,
    Unknown,
    Value,
    default_of,
    fixed,
    is_own_code,
)
from raylint.knowledge.libraries.transformers import (
    LIBRARY,
    LOGGED,
    MODEL_BUILDER,
    TRAINER_CONSTRUCTORS,
    TRAINER_STATE,
    TRAINERS,
    TRAINING_ARGUMENTS,
    TRAINING_SUMMARY,
)
from raylint.knowledge.library import members


@models(TRAINER_CONSTRUCTORS)
def _trainer(m: Machine, call: Call) -> Value:
    builder = call.args.keywords.get(MODEL_BUILDER)
    trainer = new_trainer(m, call)
    if builder is not None and function_behind(builder) is not None:
        # It may take a trial of a search for hyperparameters.
        m.escape(m.call(builder, Arguments(more_positional=Unknown()), call.site))
    return trainer


@models(LIBRARY.loops)
def _loop(m: Machine, call: Call) -> Value:
    given = {"args": Obj(type_name=TRAINING_ARGUMENTS), "state": Obj(type_name=TRAINER_STATE)}
    output = run_loop(m, call, given, partial(_logged, m, call.receiver))
    if call.method != "train":
        return output
    summary: dict[Hashable, Value] = {
        key: m.derive(How.SUBSCRIPT, [output, Const(key)]) for key in TRAINING_SUMMARY
    }
    slots: dict[Hashable, Value] = {"metrics": m.dictionary(summary, call.site)}
    return Obj(type_name=output.type_name, made_by=call, site=call.site, slots=slots, birth=m.path)


def _logged(m: Machine, trainer: Value | None) -> Value:
    is_plain = type(trainer) is Obj and trainer.cls is None
    is_known = is_plain and trainer is not None and trainer.type_name.startswith("transformers.")
    # The project's own callback may log more, or add to the history.
    # What `compute_metrics` returns gets the prefix `eval_`.
    callbacks = (e for e in each_listed(callbacks_of(trainer or NONE)) if type(e) is not Function)
    is_known = is_known and not any(map(is_own_code, callbacks))
    return m.dictionary(dict.fromkeys(LOGGED if is_known else (*LOGGED, REST), Unknown()))


@SYNC_TESTS.register("transformers", "trl")
def _gathers_shards(call: Call) -> bool | None:
    maker = call.receiver.made_by if call.receiver is not None else None
    if call.method != "save_model" or maker is None or call.name.rpartition(".")[0] not in TRAINERS:
        return None
    arguments = (maker.args.get("args", 1) or NONE).made_by
    return arguments is not None and bool(fixed(default_of(arguments.args.keywords.get("fsdp"))))


@models(members(TRAINERS, "add_callback"))
def _add_callback(m: Machine, call: Call) -> Value:
    if type(call.receiver) is Obj and (given := call.args.first) is not None:
        is_class = type(given) is not Obj and type(given) is not Unknown
        callback = m.call(given, Arguments(), call.site) if is_class else given
        earlier = call.receiver.slots.get(Slot.CALLBACKS, NONE)
        m.store(call.receiver, Slot.CALLBACKS, m.sequence([earlier, callback], "tuple"))
    return NONE
