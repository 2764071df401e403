"""What a rule's `proof.py` is written with. `tests/proofs/README.md` shows how."""

from proofs.harness.environments import (
    NEWEST,
    NEWEST_V1,
    RAY_2_6,
    RAY_2_7,
    RAY_2_44_PYDANTIC_1,
    RAY_2_44_V1,
    RAY_2_44_V2,
    RAY_2_50_V1,
)
from proofs.harness.model import FAKE_CUDA, Baseline, Fix, Node, OnCuda, Proof, StandIn
from proofs.harness.symptoms import Error, Hang, Observed, Outcome

__all__ = [
    "FAKE_CUDA",
    "NEWEST",
    "NEWEST_V1",
    "RAY_2_6",
    "RAY_2_7",
    "RAY_2_44_PYDANTIC_1",
    "RAY_2_44_V1",
    "RAY_2_44_V2",
    "RAY_2_50_V1",
    "Baseline",
    "Error",
    "Fix",
    "Hang",
    "Node",
    "Observed",
    "OnCuda",
    "Outcome",
    "Proof",
    "StandIn",
]
