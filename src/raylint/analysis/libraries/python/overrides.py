"""Values that a user can override at run time: command-line options and environment variables."""

from __future__ import annotations

from dataclasses import replace

from raylint.analysis.machine.commands import CommandLine, given
from raylint.analysis.machine.operators import fold
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.ranks import is_local_rank, rank, world_size
from raylint.analysis.outside.registry import models
from raylint.analysis.outside.results import new_object, stamped
from raylint.analysis.trace.defaults import is_stated, setting
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How, Slot
from raylint.analysis.trace.values import (
    NAMESPACE,
    NO,
    NONE,
    REST,
    YES,
    Const,
    Kind,
    Obj,
    Unknown,
    Value,
    default_of,
    fixed,
    next_serial,
)
from raylint.knowledge.libraries.ray import RANK_VARIABLES, WORLD_SIZE_VARIABLE
from raylint.knowledge.library import under
from raylint.project.manifests import Command

_PARSER = "argparse.ArgumentParser()"
_SWITCHES = {"store_true": YES, "store_false": NO}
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
    declared = None if is_required else args.get("default") or earlier or implied
    default = default_of(declared)
    convert = _CONVERSIONS.get((args.get("type") or NONE).type_name)
    if convert and default and type(default.value) is str:
        default = _converted(m, call, default)
    is_number = convert and not args.get("nargs") and (is_required or fixed(default) is not None)
    option = Unknown(default=default, kind=Kind.NUMBER if is_number else Kind.ANY)
    is_kept = type(fixed(default)) is not str or _keeps_text(call)
    option.how = How.SETTING if declared and is_kept and is_stated(declared) else None
    m.overwrite(_options(call), name or REST, stamped(option, call))
    return Unknown()


def _keeps_text(declaration: Call) -> bool:
    kind = declaration.args.get("type")
    is_stored = fixed(declaration.args.get("action") or Const("store")) == "store"
    return is_stored and (kind is None or kind.type_name in ("builtins.str", "pathlib.Path"))


def _converted(m: Machine, declaration: Call, text: Const) -> Const | None:
    """What the option's `type` makes of a word."""
    convert = _CONVERSIONS.get((declaration.args.get("type") or NONE).type_name)
    if convert is None:
        return text if _keeps_text(declaration) else None
    number = default_of(fold(m, "type", convert, [text]))
    return number and Const(number.value, origin=text.origin, site=text.site)


@models(f"{_PARSER}.set_defaults")
def _set_defaults(m: Machine, call: Call) -> Value:
    options = _options(call)
    if call.args.more_keywords is not None:
        for name in [*options.slots, REST]:
            m.overwrite(options, name, Unknown())
    for name, value in call.args.keywords.items():
        earlier = options.slots.get(name, NONE).made_by
        m.overwrite(options, name, replace(setting(value), made_by=earlier, term=next_serial()))
    return NONE


@models(under(_PARSER, "parse_args parse_known_args"))
def _parse(m: Machine, call: Call) -> Value:
    namespace = new_object(m, call, NAMESPACE)
    has_own_line = bool(call.args.positional) and bool(
        getattr(call.args.positional[0], "slots", None)
    )
    for name, option in _options(call).slots.items():
        namespace.slots[name] = Unknown() if has_own_line else option
    if not has_own_line and (command := m.modules.commands.current) is not None:
        _apply_command(m, namespace, command)
    if call.receiver in m.run.escaped or call.args.get("namespace", 1) is not None:
        namespace.slots[REST] = Unknown()
    return namespace if call.method == "parse_args" else m.sequence((namespace, Unknown()), "tuple")


def _apply_command(m: Machine, namespace: Obj, command: Command) -> None:
    """Puts what a manifest's entrypoint gives in place of the options' defaults."""
    declared = {name: each.made_by for name, each in namespace.slots.items() if each.made_by}
    flags = {
        str(fixed(flag)): name for name, call in declared.items() for flag in call.args.positional
    }
    switches = {
        f for f, name in flags.items() if fixed(declared[name].args.get("action")) in _SWITCHES
    }
    line = CommandLine(command, switches)
    words = dict(zip((f for f in flags if not f.startswith("-")), line.positional, strict=False))
    # Such as an abbreviation, a second flag for one `dest`, or an option of a subcommand.
    is_open = line.is_open or not line.options.keys() <= flags.keys()
    for flag, name in flags.items():
        option, declaration = namespace.slots[name], declared[name]
        text = line.options.get(flag, words.get(flag))
        default = None
        if type(option) is not Unknown or option.how is How.ARGUMENT:
            continue
        if flag in switches and (flag in line.options or not is_open):
            is_given = not line.options.keys().isdisjoint(f for f in flags if flags[f] == name)
            state = _SWITCHES[fixed(declaration.args.get("action"))] if is_given else option.default
            default = state and Const(state.value, origin=command.span)
        elif text is not None and declaration.args.get("nargs") is None:
            word = given(text, command.span).default
            default = word and _converted(m, declaration, word)
        elif flag not in line.options and flag not in words and not is_open:
            continue
        namespace.slots[name] = replace(option, how=How.ARGUMENT, default=default)


@models("os.getenv", under("os.environ", "get __getitem__"))
def _environment(m: Machine, call: Call) -> Value:
    key = call.args.first or Unknown()
    name = fixed(key)
    if m.run.side is Side.WORKER and (name in RANK_VARIABLES or name == WORLD_SIZE_VARIABLE):
        number = rank(m, is_local_rank(name)) if name in RANK_VARIABLES else world_size(m)
        text = fold(m, "as text", str, [number])
        if type(text) is Unknown:
            # Nearly always converted straight back, which must give the world size itself.
            return number
        return text
    is_required = call.name.endswith("__getitem__")
    default = None if is_required else default_of(call.args.get("default", 1) or NONE)
    kind = Kind.TEXT if is_required else Kind.ANY
    how = How.SETTING if is_stated(call.args.get("default", 1) or NONE) else None
    command = m.modules.commands.current
    if command is not None and (command.problem or name in command.environment):
        word = given(command.environment.get(name, "$"), command.span)
        how, default = word.how, word.default
    variable = Unknown(how, default=default, kind=kind, term=hash(("environ", key.term)))
    return stamped(variable, call)


@models("os.environ.__contains__")
def _is_in_environment(m: Machine, call: Call) -> Value:
    key = call.args.first or Unknown()
    if m.run.side is Side.WORKER and fixed(key) in (*RANK_VARIABLES, WORLD_SIZE_VARIABLE):
        return YES
    return m.boolean(m.logic.fact(("in environ", key.term), m.variance(key)))
