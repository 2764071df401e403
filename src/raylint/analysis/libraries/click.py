"""click's options, which are defaults."""

from __future__ import annotations

from raylint.analysis.outside.registry import DECORATORS
from raylint.analysis.trace.defaults import setting
from raylint.analysis.trace.steps import Arguments
from raylint.analysis.trace.values import NO, Function, Value, fixed, overridable


@DECORATORS.register("click.option", "click.argument")
def _option(function: Value, args: Arguments) -> Value:
    flags = [flag for value in args.positional if type(flag := fixed(value)) is str]
    plain = [flag for flag in flags if flag.isidentifier()]
    if flags and type(function) is Function:
        written = (plain or sorted(flags, key=len))[-1].partition("/")[0]
        default = args.get("default") or (NO if fixed(args.get("is_flag")) else None)
        kind = args.get("type")
        is_kept = args.get("callback") is None and (kind is None or kind.made_by is None)
        option = setting(default) if is_kept else overridable(default)
        function.defaults[written.lstrip("-").replace("-", "_").lower()] = option
    return function
