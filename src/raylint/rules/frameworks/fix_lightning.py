"""Gives a Lightning `Trainer` Ray's strategy and environment, and prepares it."""

from __future__ import annotations

import libcst as cst

from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import NONE, Obj, fixed
from raylint.findings import Fix
from raylint.fixing.editor import Editor
from raylint.fixing.imports import names_for
from raylint.fixing.plan import CannotFix
from raylint.knowledge.libraries import lightning
from raylint.rules.frameworks.lightning_trainers import (
    AUTOMATIC,
    RAY_STRATEGIES,
    STRATEGY_NAMES,
    Environment,
    Strategy,
    Trainer,
    classes_of,
    listed,
)

_UNUSED = "_find_unused_parameters_"
_ELSEWHERE = "the Trainer's `{}` is not written in the call as {}"


def join_the_job(editor: Editor, trainer: Trainer) -> Fix:
    call = trainer.construction
    node = call.site.node
    if not isinstance(node, cst.Call) or call.receiver is not None:
        raise CannotFix("a subclass builds the Trainer")
    editor.only_for(Side.WORKER, node, is_private=True)
    strategy, options = _rays_strategy(trainer)
    plugin = lightning.RAY_ENVIRONMENT if _needs_environment(trainer) else ""
    prepare = "" if trainer.preparings() else lightning.PREPARE_TRAINER
    names = names_for(editor, [each for each in (strategy, plugin, prepare) if each], node)
    keywords = [
        *(_set_strategy(editor, call, names[strategy], options) if strategy else ()),
        *(_add_plugin(editor, call, f"{names[plugin]}()") if plugin else ()),
    ]
    if keywords:
        editor.add_keyword(node, *keywords)
    devices = call.argument_node("devices")
    if devices is not None and isinstance(devices.value, cst.Integer):
        # A node may have fewer GPUs than the job has workers.
        editor.replace(devices.value, editor.quoted(AUTOMATIC))
    if prepare:
        editor.wrap(node, f"{names[prepare]}(", ")")
    return editor.unsafe("use Ray's strategy and environment, and call prepare_trainer()")


def _rays_strategy(trainer: Trainer) -> tuple[str, str | None]:
    """The class that is to take the strategy's place, and its arguments unless they stay."""
    call = trainer.construction
    given, written = call.args.get("strategy") or NONE, call.argument_node("strategy")
    kind = trainer.strategy(call.path)
    if kind is Strategy.RAYS:
        return "", None
    is_built_here = written and given.made_by and given.made_by.site.node is written.value
    if is_built_here and kind is Strategy.PLAIN and type(given) is Obj:
        return RAY_STRATEGIES[classes_of(given)[0]], None
    if is_built_here and kind is Strategy.LAUNCHING:
        raise CannotFix("the strategy's `start_method` would start processes under Ray's class too")
    if is_built_here:
        raise CannotFix("none of Ray's strategies is known to do what this one does")
    is_spelt_here = written is not None and isinstance(written.value, cst.SimpleString)
    if "strategy" in call.args.keywords and not is_spelt_here:
        raise CannotFix(_ELSEWHERE.format("strategy", "one name or one constructor"))
    name, _, finds_unused = str(fixed(given) or AUTOMATIC).partition(_UNUSED)
    is_ddp = name in (AUTOMATIC, *(f"ddp_{word}" for word in lightning.LAUNCHING_WORDS))
    plain = STRATEGY_NAMES.get("ddp" if is_ddp else name)
    if plain is None:
        raise CannotFix(f'"{name}" stands for settings that the new strategy would need too')
    options = f"find_unused_parameters={finds_unused.title()}" if finds_unused else ""
    return RAY_STRATEGIES[plain], options


def _needs_environment(trainer: Trainer) -> bool:
    path = trainer.construction.path
    environment = trainer.environment(path)
    if environment is Environment.RAYS:
        return False
    plugins = (part for each in trainer.given("plugins", path) for part in listed(each))
    has_one = any(lightning.DEFAULT_ENVIRONMENT in classes_of(each) for each in plugins)
    if environment is not Environment.DEFAULT or has_one or trainer.has_own_environment(path):
        raise CannotFix("the Trainer may have a cluster environment of its own")
    return True


def _set_strategy(editor: Editor, call: Call, name: str, options: str | None) -> list[str]:
    """Changes the argument, or gives the one that is to be added."""
    written = call.argument_node("strategy")
    if written is None:
        return [f"strategy={name}()"]
    if isinstance(written.value, cst.Call):
        editor.replace(written.value.func, name)
    else:
        editor.replace(written.value, f"{name}({options})")
    return []


def _add_plugin(editor: Editor, call: Call, plugin: str) -> list[str]:
    written = call.argument_node("plugins")
    if call.args.get("plugins") is None:
        return [f"plugins=[{plugin}]"]
    if written is None or not isinstance(written.value, cst.List):
        raise CannotFix(_ELSEWHERE.format("plugins", "a list"))
    if written.value.elements:
        editor.wrap(written.value.elements[-1].value, "", f", {plugin}")
    else:
        editor.replace(written.value, f"[{plugin}]")
    return []
