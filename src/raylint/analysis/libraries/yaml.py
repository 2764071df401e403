"""The YAML files that the code loads."""

from __future__ import annotations

from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.files import loaded
from raylint.analysis.outside.registry import models
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Value
from raylint.knowledge.library import under


@models(under("yaml", "safe_load load full_load unsafe_load"), "ruamel.yaml.YAML().load")
def _load(m: Machine, call: Call) -> Value | None:
    return loaded(m, call, "YAML")
