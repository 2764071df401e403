"""Values that a user can override at run time: command-line options and environment variables."""

from __future__ import annotations

from raylint.analysis.machine.operators import fold
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.ranks import rank, world_size
from raylint.analysis.outside.registry import models
from raylint.analysis.outside.results import new_object, stamped
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import (
    NAMESPACE,
    NO,
    NONE,
    REST,
    YES,
    Const,
    Kind,
    Obj,
    Slot,
    Unknown,
    Value,
    default_of,
    fixed,
)
from raylint.knowledge.libraries.ray import RANK_VARIABLES, WORLD_SIZE_VARIABLE
from raylint.knowledge.library import under

_PARSER = "argparse.ArgumentParser()"
_CONVERSIONS = {"builtins.int": int, "builtins.float": float}


@models("argparse.ArgumentParser")
def _parser(m: Machine, call: Call) -> Value:
    parser = new_object(m, call)
    options = parser.slots[Slot.OPTIONS] = Obj(birth=m.path)
    if call.args.get("parents") is not None:
        options.slots[REST] = Unknown()
    return parser


def _options(call: Call) -> Obj:
    options = call.receiver.slots.get(Slot.OPTIONS) if type(call.receiver) is Obj else None
    return options if type(options) is Obj else Obj(slots={REST: Unknown()})


@models(under(_PARSER, "add_argument_group add_mutually_exclusive_group"))
def _group(m: Machine, call: Call) -> Value | None:
    return call.receiver


@models(f"{_PARSER}.add_subparsers")
def _subcommands(m: Machine, call: Call) -> None:
    m.overwrite(_options(call), REST, Unknown())


@models(f"{_PARSER}.add_argument")
def _add_argument(m: Machine, call: Call) -> Value:
    args = call.args
    flags = [flag for value in args.positional if type(flag := fixed(value)) is str]
    written = next((flag for flag in flags if flag.startswith("--")), flags[0] if flags else "")
    name = fixed(args.get("dest") or Const(written.lstrip("-").replace("-", "_")))
    implied = {"store_true": NO, "store_false": YES}.get(fixed(args.get("action"), ""), NONE)
    is_required = fixed(args.get("required")) or not (written.startswith("-") or args.get("nargs"))
    # An earlier `set_defaults`, or another flag with the same `dest`, has set the default.
    earlier = _options(call).slots.get(name)
    default = None if is_required else default_of(args.get("default") or earlier or implied)
    convert = _CONVERSIONS.get((args.get("type") or NONE).type_name)
    if convert and default and type(default.value) is str:
        default = default_of(fold(m, "type", convert, [default]))
    is_number = convert and not args.get("nargs") and (is_required or fixed(default) is not None)
    option = Unknown(default=default, kind=Kind.NUMBER if is_number else Kind.ANY)
    m.overwrite(_options(call), name or REST, stamped(option, call))
    return Unknown()


@models(f"{_PARSER}.set_defaults")
def _set_defaults(m: Machine, call: Call) -> Value:
    options = _options(call)
    if call.args.more_keywords is not None:
        for name in [*options.slots, REST]:
            m.overwrite(options, name, Unknown())
    for name, value in call.args.keywords.items():
        m.overwrite(options, name, Unknown(default=default_of(value), site=value.site))
    return NONE


@models(under(_PARSER, "parse_args parse_known_args"))
def _parse(m: Machine, call: Call) -> Value:
    namespace = new_object(m, call, NAMESPACE)
    has_own_line = bool(call.args.positional) and bool(
        getattr(call.args.positional[0], "slots", None)
    )
    for name, option in _options(call).slots.items():
        namespace.slots[name] = Unknown() if has_own_line else option
    if call.receiver in m.run.escaped or call.args.get("namespace", 1) is not None:
        namespace.slots[REST] = Unknown()
    return namespace if call.method == "parse_args" else m.sequence((namespace, Unknown()), "tuple")


@models("os.getenv", under("os.environ", "get __getitem__"))
def _environment(m: Machine, call: Call) -> Value:
    key = call.args.first or Unknown()
    name = fixed(key)
    if m.run.side is Side.WORKER and (name in RANK_VARIABLES or name == WORLD_SIZE_VARIABLE):
        number = rank(m) if name in RANK_VARIABLES else world_size(m)
        text = fold(m, "as text", str, [number])
        if type(text) is Unknown:
            # Nearly always converted straight back, which must give the world size itself.
            return number
        return text
    is_required = call.name.endswith("__getitem__")
    default = None if is_required else default_of(call.args.get("default", 1) or NONE)
    kind = Kind.TEXT if is_required else Kind.ANY
    return stamped(Unknown(default=default, kind=kind, term=hash(("environ", key.term))), call)


@models("os.environ.__contains__")
def _is_in_environment(m: Machine, call: Call) -> Value:
    key = call.args.first or Unknown()
    if m.run.side is Side.WORKER and fixed(key) in (*RANK_VARIABLES, WORLD_SIZE_VARIABLE):
        return YES
    return m.boolean(m.logic.fact(("in environ", key.term), m.variance(key)))
