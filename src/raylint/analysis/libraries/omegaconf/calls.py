"""The functions of `OmegaConf`."""

from __future__ import annotations

from raylint.analysis.libraries.omegaconf.trees import (
    finished,
    merge,
    nested,
    read_tree,
    tree_of,
    word_value,
)
from raylint.analysis.machine.containers import copy_of, may_be_overridden
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.files import find_file, path_behind, section
from raylint.analysis.outside.registry import models
from raylint.analysis.trace.steps import Arguments, Call
from raylint.analysis.trace.values import NONE, Class, Dict, Unknown, Value, options_of
from raylint.knowledge.library import under

_OMEGACONF = "omegaconf.OmegaConf"


@models(f"{_OMEGACONF}.load")
def _load(m: Machine, call: Call) -> Value | None:
    path = find_file(m, path_behind(m, call.args.first) or call.args.first)
    tree = read_tree(m, path, call.site) if path else None
    return tree and finished(m, tree)


def _tree(m: Machine, value: Value, call: Call) -> Value:
    if type(value) is Class and value.record:
        value = m.call(value, Arguments(), call.site)
    return tree_of(m, value, call.site)


@models(under(_OMEGACONF, "create structured"), "omegaconf.DictConfig")
def _create(m: Machine, call: Call) -> Value | None:
    tree = _tree(m, call.args.first or m.dictionary({}), call)
    return finished(m, tree) if type(tree) is Dict else None


@models(under(_OMEGACONF, "merge unsafe_merge"))
def _merge(m: Machine, call: Call) -> Value | None:
    trees = [_tree(m, each, call) for each in call.args.positional]
    if call.args.more_positional or not any(type(each) is Dict for each in trees):
        return None
    merged = section(m, call.site, None)
    for tree in trees:
        if type(tree) is not Dict:
            m.escape(tree)
        merge(m, merged, tree)
    return finished(m, merged)


@models(f"{_OMEGACONF}.from_cli")
def _from_cli(m: Machine, call: Call) -> Value | None:
    command, tree = m.modules.commands.current, section(m, call.site, None)
    if call.args.values or (command and command.problem):
        return None
    for word in command.arguments if command else ():
        key, _, text = word.partition("=")
        if command is None or "$" in key:
            return None
        merge(m, tree, nested(m, key.split("."), word_value(text, command.span), call.site))
    return finished(m, tree)


@models(f"{_OMEGACONF}.to_container")
def _to_container(m: Machine, call: Call) -> Value | None:
    if not any(type(each) is Dict for each in options_of(call.args.first)):
        return None
    copy = copy_of(m, call.args.first or Unknown(), deep=True)
    for option in options_of(copy):
        _make_plain(option)
    return copy


def _make_plain(value: Value, depth: int = 4) -> None:
    """As deep as `copy_of` goes. Below that, the sections are the original's."""
    if type(value) is Dict:
        value.has_attributes = False
        for item in value.slots.values() if depth else ():
            _make_plain(item, depth - 1)


@models(f"{_OMEGACONF}.update", under("dict", "merge_with merge_with_dotlist merge_with_cli"))
def _change(m: Machine, call: Call) -> None:
    for config in options_of(call.receiver or call.args.first):
        if type(config) is Dict:
            may_be_overridden(m, config)


@models(under(_OMEGACONF, "resolve set_struct set_readonly save"))
def _leave_values(m: Machine, call: Call) -> Value:
    return NONE


@models(f"{_OMEGACONF}.to_yaml")
def _to_yaml(m: Machine, call: Call) -> Value:
    return Unknown()
