"""What outside base classes and decorators make of a project's classes and functions."""

from __future__ import annotations

from raylint.knowledge.names import under

RECORD_DECORATORS = {
    "dataclasses.dataclass": "dataclass",
    "pydantic.dataclass": "dataclass",
    **dict.fromkeys(under("attrs", "s attrs define mutable frozen dataclass"), "attrs"),
}
RECORD_BASES = {
    "pydantic.BaseModel": "pydantic",
    "pydantic.BaseSettings": "pydantic",
    "typing.NamedTuple": "tuple",
}
FIELD_SPECIFIERS = ("dataclasses.field", "pydantic.Field", "attrs.field", "attrs.ib")
NOT_FIELDS = frozenset({"ClassVar", "InitVar", "KW_ONLY"})
INERT_BASES = frozenset({"builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol"})
COMMAND_DECORATORS = frozenset(
    {
        "click.command",
        "click.group",
        "typer.Typer().command",
        "typer.Typer().callback",
        "hydra.main",
    }
)

_MODULE_BASES = frozenset({"lightning.LightningModule", "transformers.PreTrainedModel"})
_NOT_MODULES = under("torch.nn", "Parameter UninitializedParameter Buffer")
_MODEL_MAKERS = frozenset(
    {
        *("timm.create_model", "torch.jit.load", "torch.hub.load", "peft.get_peft_model"),
        *("peft.PeftModel.from_pretrained", "torchvision.models.get_model"),
    }
)


def is_module_class(name: str) -> bool:
    package, _, last = name.rpartition(".")
    is_layer = package == "torch.nn" and last[:1].isupper() and name not in _NOT_MODULES
    return is_layer or name in _MODULE_BASES or _is_transformers_model(name)


def makes_module(name: str) -> bool:
    """Whether a call of this name gives a `torch.nn.Module`."""
    owner, _, last = name.rpartition(".")
    if last in ("from_pretrained", "from_config") and is_module_class(owner):
        return True
    is_vision_model = name.startswith("torchvision.models.") and "Weights" not in name
    return name in _MODEL_MAKERS or is_module_class(name) or (is_vision_model and "(" not in name)


def _is_transformers_model(name: str) -> bool:
    package, _, last = name.rpartition(".")
    is_model = "AutoModel" in last or last.endswith("Model") or "For" in last
    return package == "transformers" and is_model and not last.startswith(("DataCollator", "TF"))
