"""What Ray tells LightGBM about the other workers."""

from __future__ import annotations

from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import models
from raylint.analysis.outside.results import stamped
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Unknown, Value
from raylint.knowledge.libraries.lightgbm import NETWORK_CALLS, NETWORK_KEYS


@models(NETWORK_CALLS)
def _network(m: Machine, call: Call) -> Value:
    return m.dictionary({key: stamped(Unknown(), call) for key in NETWORK_KEYS}, call.site)
