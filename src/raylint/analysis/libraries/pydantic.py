"""pydantic's models, and the settings that they are filled from."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import libcst as cst

from raylint.analysis.libraries.python.objects import nested_dict
from raylint.analysis.machine.containers import merge_into
from raylint.analysis.machine.names import variable
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.files import find_file, loaded, loaded_from, path_behind
from raylint.analysis.outside.registry import models
from raylint.analysis.trace.defaults import doubted, setting
from raylint.analysis.trace.members import home_of
from raylint.analysis.trace.steps import Arguments, Call
from raylint.analysis.trace.values import (
    NONE,
    REST,
    Class,
    Const,
    Dict,
    Obj,
    Text,
    Unknown,
    Value,
    default_of,
    is_none,
    options_of,
)
from raylint.knowledge.library import members, under
from raylint.source.parsing import Site
from raylint.source.tree import walk

_BASES = ("pydantic.BaseModel", "pydantic.BaseSettings")
_INSTANCES = [f"{base}()" for base in _BASES]
_CHANGES_VALUES = re.compile(r"validator|Validator|model_post_init|alias|Annotated")
_VALIDATES_ALL = re.compile(r"model_validator|root_validator|model_post_init")
_VALIDATOR = re.compile(r"validator\(([^)]*)")
_QUOTED_NAME = re.compile(r"""["'](\w+|\*)(?=["'])""")
_ANNOTATED_NAME = re.compile(r"\b(\w+)\s*:(?=.*(?:Validator|Annotated))")
_VALIDATES_DEFAULTS = re.compile(r"validate_default|validate_all|always|Settings")
_CHANGES_KEYS = re.compile(r"""['".]allow\b|computed_field|serializer|exclude|alias""")
_READS_A_FILE = re.compile(r"(?:yaml|toml|json)_file|customise_sources")
_ENV_FILE = re.compile(r"""\benv_file\b['"]?\s*[=:]\s*(?:['"]([^'"]*)['"])?""")
_PLAIN_TYPES = frozenset({"Optional", "Union", "None", "typing"})


class _Validation(NamedTuple):
    """What the text of a model and of its bases tells."""

    changes_values: bool
    changes_keys: bool
    covers_all: bool
    covers_defaults: bool
    fields: frozenset[str]


def _source(m: Machine, cls: Class) -> str:
    """Without positions, which are costly."""
    for each in cls.lineage:
        if each.node not in m.class_texts:
            m.class_texts[each.node] = each.scope.file.module.code_for_node(each.node)
    return "".join(m.class_texts[each.node] for each in cls.lineage)


@lru_cache(maxsize=64)
def _validation(source: str) -> _Validation:
    named = (name for each in _VALIDATOR.findall(source) for name in _QUOTED_NAME.findall(each))
    return _Validation(
        changes_values=bool(_CHANGES_VALUES.search(source)),
        changes_keys=bool(_CHANGES_KEYS.search(source)),
        covers_all=bool(_VALIDATES_ALL.search(source)),
        covers_defaults=bool(_VALIDATES_DEFAULTS.search(source)),
        fields=frozenset((*named, *_ANNOTATED_NAME.findall(source))),
    )


@models(members(_INSTANCES, "dict model_dump"))
def _dump(m: Machine, call: Call) -> Value | None:
    model = call.receiver
    if type(model) is not Obj or set(call.args.keywords) - {"mode"} or call.args.positional:
        return None
    return nested_dict(m, model, deep=True)


@models(members(_BASES, "model_validate parse_obj model_validate_json parse_raw"))
def _validate(m: Machine, call: Call) -> Value | None:
    node = call.site.node
    owner = node.func.value if type(node) is cst.Call and type(node.func) is cst.Attribute else None
    cls = call.frame.values.get(owner) if owner is not None else None
    is_text = call.name.endswith(("json", "raw"))
    data = (loaded(m, call, "JSON") if is_text else call.args.first) or Unknown()
    if type(cls) is not Class or any(type(each) is Obj for each in options_of(data)):
        return None
    return _filled(m, cls, data, call.site)


@models(under("pydantic_yaml", "parse_yaml_raw_as parse_yaml_file_as"))
def _from_yaml(m: Machine, call: Call) -> Value | None:
    cls, source = call.args.get("model_type", 0), call.args.values[-1:]
    if type(cls) is not Class or cls.record != "pydantic":
        return None
    path = source[0] if call.name.endswith("file_as") else path_behind(m, source[0])
    return _filled(m, cls, loaded_from(m, call, path, "YAML") or Unknown(), call.site)


def _filled(m: Machine, cls: Class, data: Value, site: Site) -> Value:
    unpacked = m.dictionary({})
    merge_into(m, unpacked, data)
    more = unpacked.slots.pop(REST, None)
    keywords = {str(key): m.narrow(item) for key, item in unpacked.slots.items()}
    return m.call(cls, Arguments([], keywords, None, more and m.present(more)), site)


@models(members(_INSTANCES, "model_post_init"))
def _after_filling(m: Machine, call: Call) -> Value:
    """What validation makes of the fields."""
    model = call.receiver
    if type(model) is not Obj or model.cls is None:
        return NONE
    source = _source(m, model.cls)
    validation = _validation(source)
    is_from_environment = "pydantic.BaseSettings" in model.cls.outside_bases
    for name, value in list(model.slots.items()):
        if any(type(each) is Dict for each in options_of(value)):
            value = _as_declared(m, model.cls, str(name), value, call.site)
        elif is_from_environment and _is_own_default(model, name):
            is_given = _reads_a_file(m, source) or _is_in_environment(m, str(name))
            value = Unknown() if is_given else _as_setting(value)
        if validation.changes_values:
            is_plain = default_of(value) or type(value) is Text
            is_rewritten = is_plain and _is_validated(model, str(name), validation)
            value = Unknown(inputs=(value,)) if is_rewritten else doubted(value)
        m.overwrite(model, name, value)
    if validation.changes_keys:
        m.overwrite(model, REST, Unknown())
    return NONE


def _as_setting(default: Value) -> Value:
    if type(default) is Text:
        return replace(default, parts=tuple(map(_as_setting, default.parts)))
    return setting(default_of(default) or default)


def _is_validated(model: Obj, name: str, validation: _Validation) -> bool:
    """Whether the project's own code is given the field, and may put another value in it."""
    is_named = not validation.fields.isdisjoint((name, "*"))
    is_skipped = _is_own_default(model, name) and not validation.covers_defaults
    return validation.covers_all or (is_named and not is_skipped)


def _is_own_default(model: Obj, name: object) -> bool:
    args = model.made_by.args if model.made_by else Arguments()
    is_plain = type(model.slots[name]) in (Const, Unknown, Text)
    return is_plain and name not in args.keywords and args.more_keywords is None


def _reads_a_file(m: Machine, source: str) -> bool:
    """An `env_file` that the repository lacks overrides no more than the environment does."""
    names = _ENV_FILE.findall(source)
    return bool(_READS_A_FILE.search(source)) or any(
        not name or name.startswith(("/", "~")) or find_file(m, Const(name)) for name in names
    )


def _is_in_environment(m: Machine, name: str) -> bool:
    command = m.modules.commands.current
    variables = command.environment if command else ()
    return any(each.lower().endswith(name.lower()) for each in variables)


def _as_declared(m: Machine, cls: Class, name: str, value: Value, site: Site) -> Value:
    """A dict becomes the model that its field is annotated with."""
    owner = next((each for each in cls.lineage if name in each.fields), cls)
    fields = (each for each in walk(owner.node.body) if isinstance(each, cst.AnnAssign))
    field = next((each for each in fields if getattr(each.target, "value", "") == name), None)
    written = owner.scope.file.module.code_for_node(field.annotation.annotation) if field else ""
    words = [word for word in re.findall(r"\w+", written) if word not in _PLAIN_TYPES]
    homes = ((home_of(owner.scope, word), word) for word in words)
    named = [variable(m, home, word) for home, word in homes if home is not None]
    classes = [each for each in named if type(each) is Class and each.record]
    if len(words) == 1 and classes:
        return m.each(
            value, site, lambda each: each if is_none(each) else _filled(m, classes[0], each, site)
        )
    return value if words[:1] in (["dict"], ["Dict"]) and not classes else Unknown()
