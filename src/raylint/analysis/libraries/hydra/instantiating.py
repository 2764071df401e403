"""`instantiate`, which calls what a config names as its `_target_`."""

from __future__ import annotations

from raylint.analysis.libraries.omegaconf.trees import finished, merge, tree_of
from raylint.analysis.machine.modules import api
from raylint.analysis.machine.names import variable
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import models
from raylint.analysis.trace.defaults import is_stated
from raylint.analysis.trace.steps import Arguments, Call
from raylint.analysis.trace.values import (
    NO,
    REST,
    YES,
    Api,
    Dict,
    Module,
    Obj,
    Partial,
    Unknown,
    Value,
    default_of,
    fixed,
)
from raylint.knowledge.library import under
from raylint.source.parsing import Site

_DIRECTIONS = ("_target_", "_partial_", "_recursive_", "_convert_", "_args_")


@models(under("hydra.utils", "instantiate call"))
def _instantiate(m: Machine, call: Call) -> Value | None:
    config, keywords = call.args.get("config", 0), dict(call.args.keywords)
    keywords.pop("config", None)
    if type(config) is Obj:
        config = finished(m, tree_of(m, config, call.site))
    if type(config) is not Dict or call.args.more_keywords or call.args.more_positional:
        return None
    return _built(m, config, Arguments(call.args.positional[1:], keywords), call.site)


@models(under("hydra.utils", "get_class get_method get_static_method get_object"))
def _located(m: Machine, call: Call) -> Value | None:
    return _named(m, call.args.first, call.site)


def _named(m: Machine, target: Value | None, site: Site) -> Value | None:
    dotted = fixed(default_of(target))
    if target is None or type(dotted) is not str or not is_stated(target):
        return None
    parts, main = dotted.split("."), m.modules.main
    if not all(map(str.isidentifier, parts)):
        return None
    if parts[0] == "__main__" and len(parts) == 2:
        return variable(m, main, parts[1]) if parts[1] in main.slots else None
    for length in range(len(parts) - 1, 0, -1):
        found = m.modules.absolute(".".join(parts[:length]), main.file.path)
        if type(found) is Api:
            return api(dotted)
        if type(found) is Module:
            member: Value = found
            for name in parts[length:]:
                member = m.attribute(member, name, site)
            return member
    return None


def _built(m: Machine, config: Dict, given: Arguments, site: Site) -> Value | None:
    own = {key: m.present(item) for key, item in config.slots.items() if type(key) is str}
    for key, item in given.keywords.items():
        if type(own.get(key)) is Dict and type(item) is Dict:
            both = tree_of(m, own[key], site)
            if type(both) is Dict:
                merge(m, both, tree_of(m, item, site))
            item = both
        own[key] = item
    callee = _named(m, own.get("_target_"), site)
    is_partial = fixed(default_of(own.get("_partial_", NO)))
    is_recursive = fixed(default_of(own.get("_recursive_", YES)))
    if callee is None or is_partial is None or is_recursive is None:
        return None
    keywords = {
        key: _argument(m, item, site) if is_recursive else item
        for key, item in own.items()
        if key not in _DIRECTIONS
    }
    more = config.slots.get(REST)
    if is_partial:
        return Partial(callee, tuple(given.positional), keywords, more, site=site)
    more_positional = Unknown() if "_args_" in own and not given.positional else None
    return m.call(callee, Arguments(given.positional, keywords, more_positional, more), site)


def _argument(m: Machine, value: Value, site: Site, depth: int = 6) -> Value:
    if type(value) is not Dict or not value.has_attributes:
        return value
    if "_target_" in value.slots or not depth:
        return (_built(m, value, Arguments(), site) if depth else None) or Unknown()
    slots = {key: _argument(m, item, site, depth - 1) for key, item in value.slots.items()}
    copy = m.dictionary(slots, value.site)
    copy.entries, copy.origin, copy.has_attributes = dict(value.entries), value.origin, True
    return copy
