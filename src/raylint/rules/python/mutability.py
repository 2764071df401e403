"""Whether a value is known to be mutable."""

from __future__ import annotations

from typing import NamedTuple

from raylint.analysis.trace.members import class_member
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import (
    NO,
    YES,
    Class,
    Dict,
    Kind,
    Obj,
    Seq,
    Unknown,
    Value,
    fixed,
    is_none,
    made_by,
    options_of,
)
from raylint.knowledge.known import KNOWN
from raylint.knowledge.mutability import CONTAINER_BASES, NOUNS, RANDOM_ARRAYS, RESULTS, Mutability


class Mutable(NamedTuple):
    mutability: Mutability
    noun: str


def declared_default(declared: Value) -> Value | None:
    """The default itself, also when it is given as `field(default=...)`."""
    specifier = made_by(declared, *KNOWN.field_specifiers)
    if specifier is None:
        return declared
    # pydantic copies the default of its own Field for each instance.
    return specifier.args.keywords.get("default") if specifier.name == "dataclasses.field" else None


def mutability_of(value: Value | None) -> Mutable | None:
    """None unless everything that the value may be is mutable."""
    found = [_mutability(option) for option in options_of(value)]
    return found[0] if found and None not in found else None


def _mutability(value: Value) -> Mutable | None:
    name = value.made_by.name if value.made_by is not None else ""
    if name in RESULTS:
        return Mutable(RESULTS[name], NOUNS.get(name) or name.rpartition(".")[2])
    if value.made_by is not None and _draws_an_array(value.made_by):
        return Mutable(Mutability.UNHASHABLE, "array")
    if isinstance(value, Dict | Seq):
        is_mutable = value.type_name in ("dict", "list", "set")
        return Mutable(Mutability.REJECTED, value.type_name) if is_mutable else None
    if type(value) is Unknown:
        if value.kind is Kind.ARRAY and value.is_scalar is False:
            return Mutable(Mutability.UNHASHABLE, "array")
        return Mutable(Mutability.SHARED, "tensor") if value.kind is Kind.TENSOR else None
    if type(value) is not Obj:
        return None
    mutability = _of_instances(value.cls) if value.cls is not None else None
    if mutability is None and value.is_module:
        mutability = Mutability.SHARED
    noun = value.cls.node.name.value if value.cls is not None else "module"
    return mutability and Mutable(mutability, noun)


def _draws_an_array(call: Call) -> bool:
    if call.name in RANDOM_ARRAYS and call.args.positional:
        return True
    return call.name.startswith("numpy.random.") and not is_none(call.args.keywords.get("size"))


def _of_instances(cls: Class) -> Mutability | None:
    if CONTAINER_BASES.intersection(cls.outside_bases):
        return Mutability.REJECTED
    record = next((each for each in cls.lineage if each.record), None)
    if (
        record is None
        or record.record not in ("dataclass", "pydantic")
        or _may_be_frozen(cls, record)
    ):
        return None
    options = record.options
    is_hashable = (
        not is_none(class_member(cls.lineage, "__hash__"))
        or fixed(options.get("eq", YES)) is not True
        or fixed(options.get("unsafe_hash", NO)) is not False
    )
    return Mutability.SHARED if is_hashable else Mutability.UNHASHABLE


def _may_be_frozen(cls: Class, record: Class) -> bool:
    if record.record == "dataclass":
        return fixed(record.options.get("frozen", NO)) is not False
    if "" in cls.outside_bases or len(cls.outside_bases) > 1:
        return True
    for each in cls.lineage:
        config = each.slots.get("model_config") or each.slots.get("Config")
        slots = config.slots if isinstance(config, Dict | Class) else {}
        settings = each.options | {str(key): value for key, value in slots.items()}
        if config is not None and config.made_by is not None:
            settings.update(config.made_by.args.keywords)
        elif config is not None and not isinstance(config, Dict | Class):
            return True
        if "frozen" in settings:
            return fixed(settings["frozen"]) is not False
    return False
