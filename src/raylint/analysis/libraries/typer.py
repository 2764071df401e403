"""Typer's options, which are defaults."""

from __future__ import annotations

from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import models
from raylint.analysis.outside.results import stamped
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import Unknown, Value, default_of


@models("typer.Option", "typer.Argument")
def _typer_option(m: Machine, call: Call) -> Value:
    default = default_of(call.args.get("default", 0))
    is_kept = call.args.keywords.keys().isdisjoint(("callback", "parser", "resolve_path"))
    return stamped(Unknown(How.SETTING if is_kept else None, default=default), call)
