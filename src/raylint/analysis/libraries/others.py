"""The models of packages that have no file of their own."""

from __future__ import annotations

from raylint.analysis.libraries.python.iteration import view_of
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import models
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Function, options_of

models("rich.progress.track")(view_of)


@models("fire.Fire", "tyro.cli")
def _run_as_command(m: Machine, call: Call) -> None:
    for function in options_of(call.args.first):
        if type(function) is Function:
            function.is_command = True
