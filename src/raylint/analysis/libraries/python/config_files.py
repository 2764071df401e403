"""The JSON and TOML files that the code loads."""

from __future__ import annotations

from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.files import loaded, loaded_from
from raylint.analysis.outside.registry import models
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Value
from raylint.knowledge.library import members


@models("json.load", "json.loads")
def _json(m: Machine, call: Call) -> Value | None:
    # A hook or a decoder class may make anything of it.
    return loaded(m, call, "JSON") if len(call.args.values) == 1 else None


@models(members(("tomllib", "tomli", "toml"), "load loads"))
def _toml(m: Machine, call: Call) -> Value | None:
    from_file = loaded(m, call, "TOML")
    takes_a_path = from_file is None and call.name == "toml.load"
    return loaded_from(m, call, call.args.first, "TOML") if takes_a_path else from_file
