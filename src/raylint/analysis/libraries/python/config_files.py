"""The JSON and TOML files that the code loads."""

from __future__ import annotations

from raylint.analysis.machine.containers import copy_of
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.files import loaded, loaded_from
from raylint.analysis.outside.registry import models
from raylint.analysis.outside.results import opaque_result
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import (
    MISSING,
    REST,
    Choice,
    Const,
    Dict,
    Kind,
    Unknown,
    Value,
    fixed,
    made_by,
)
from raylint.knowledge.library import members, words

_KEEP_THE_KEYS = words(
    "obj indent sort_keys separators ensure_ascii default allow_nan check_circular skipkeys"
)


@models("json.load", "json.loads")
def _json(m: Machine, call: Call) -> Value | None:
    # A hook or a decoder class may make anything of it.
    if len(call.args.values) != 1:
        return None
    text = call.args.values[0]
    return _read_back(m, text) if made_by(text, "json.dumps") else loaded(m, call, "JSON")


@models("json.dumps")
def _dumps(m: Machine, call: Call) -> Value | None:
    """The text remembers a dict as it is now, for a config that is passed on as a string."""
    given = call.args.get("obj", 0)
    is_plain = call.args.keywords.keys() <= _KEEP_THE_KEYS and call.args.more_keywords is None
    if type(given) is not Dict or not is_plain:
        return None
    text = opaque_result(m, call)
    text.inputs = (copy_of(m, given, deep=True),)
    return text


def _read_back(m: Machine, text: Value) -> Value | None:
    dumped = text.inputs[0] if type(text) is Unknown and len(text.inputs) == 1 else None
    return _as_json(m, dumped) if type(dumped) is Dict else None


def _as_json(m: Machine, value: Value, depth: int = 4) -> Value:
    """A tuple comes back as a list, and a key as a string. Neither is worked out."""
    if _needs_converting(value):
        return Unknown()
    if type(value) in (Const, Unknown) or value is MISSING:
        return value
    if type(value) is Choice:
        return m.choose((gate, _as_json(m, each, depth)) for gate, each in value.options)
    if type(value) is not Dict or not depth:
        return Unknown()
    if not all(type(key) is str or key is REST for key in value.slots):
        return Unknown()
    made = m.dictionary({k: _as_json(m, v, depth - 1) for k, v in value.slots.items()}, value.site)
    made.entries, made.origin = dict(value.entries), value.origin
    return made


def _needs_converting(value: Value) -> bool:
    """JSON has no such thing, so it comes back as whatever `default=` has made of it."""
    if type(value) is Unknown:
        return value.kind in (Kind.TENSOR, Kind.ARRAY)
    return type(fixed(value)) is bytes


@models(members(("tomllib", "tomli", "toml"), "load loads"))
def _toml(m: Machine, call: Call) -> Value | None:
    from_file = loaded(m, call, "TOML")
    takes_a_path = from_file is None and call.name == "toml.load"
    return loaded_from(m, call, call.args.first, "TOML") if takes_a_path else from_file
