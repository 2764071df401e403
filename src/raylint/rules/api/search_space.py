"""What a Tune search samples, and whether its trainable looks at it."""

from __future__ import annotations

import libcst as cst

from raylint.analysis.syntax.lexical import FileNames
from raylint.analysis.syntax.scopes import words_in
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.values import Dict, Function, Partial, Value, made_by, options_of
from raylint.knowledge.migration import SAMPLERS
from raylint.source.tree import walk


def sampled_entries(space: Value | None) -> dict[str, Value]:
    """The keys of a search space under which something is sampled, each with its sampler."""
    return {
        str(key): sampler
        for option in options_of(space)
        if type(option) is Dict
        for key, entry in option.slots.items()
        if (sampler := next(filter(_is_sampler, history(entry)), None)) is not None
    }


def _is_sampler(value: Value) -> bool:
    is_grid = type(value) is Dict and list(value.slots) == ["grid_search"]
    return is_grid or made_by(value, *SAMPLERS) is not None


def config_parameter(trainable: Value | None) -> tuple[Function, cst.Param] | None:
    """The function behind any wrappers, with the parameter that a trial's config goes to."""
    filled = 0
    while type(trainable) is Partial:
        filled += len(trainable.positional)
        trainable = trainable.callee
    if type(trainable) is not Function:
        return None
    parameters = [*trainable.node.params.posonly_params, *trainable.node.params.params][filled:]
    return (trainable, parameters[0]) if parameters else None


def is_read(function: Function, parameter: cst.Param) -> bool:
    node, name = function.node, parameter.name.value
    if not words_in(node.body).isdisjoint(("locals", "vars", "eval", "exec")):
        return True
    uses = set(FileNames(function.scope.file).uses(name, node))
    for statement in node.body.body if isinstance(node, cst.FunctionDef) else ():
        if not uses.isdisjoint(walk(statement)):
            break
        if _rebinds(statement, name):
            return False
    return bool(uses)


def _rebinds(line: cst.CSTNode, name: str) -> bool:
    statements = line.body if isinstance(line, cst.SimpleStatementLine) else ()
    targets = (
        t.target for each in statements if isinstance(each, cst.Assign) for t in each.targets
    )
    return any(isinstance(each, cst.Name) and each.value == name for each in targets)
