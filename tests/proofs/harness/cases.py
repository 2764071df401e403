"""Finds the proofs. A case is one proof on one Ray."""

import importlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from proofs.harness.environments import ENVIRONMENTS, Environment
from proofs.harness.model import Proof

HOME = Path(__file__).resolve().parents[1]
FOUNDING_RULES = ("RAY101", "RAY201", "RAY301", "RAY701")


@dataclass(frozen=True)
class Case:
    rule: str
    proof: Proof
    environment: Environment

    @property
    def folder(self) -> Path:
        return HOME / self.rule.lower()

    @property
    def name(self) -> str:
        """Unique within the rule."""
        tier = f"-{self.proof.gpus}gpu" if self.proof.gpus else ""
        return f"{Path(self.proof.script).stem}-{self.environment.name}{tier}"

    def __str__(self) -> str:
        return f"{self.rule}-{self.name}"


def proved_rules() -> list[str]:
    return sorted(path.parent.name.upper() for path in HOME.glob("ray*/proof.py"))


def cases_of(rule: str) -> list[Case]:
    proofs = importlib.import_module(f"proofs.{rule.lower()}.proof").PROOFS
    cases = [Case(rule, proof, environment) for proof in proofs for environment in proof.on]
    if len({case.name for case in cases}) < len(cases):
        raise ValueError(f"two proofs of {rule} run one script on one Ray")
    return cases


def in_running_order(rules: Iterable[str]) -> list[Case]:
    """Cases that can share a cluster come together."""
    return sorted(
        (case for rule in rules for case in cases_of(rule)),
        key=lambda case: (
            ENVIRONMENTS.index(case.environment),
            sorted(case.proof.variables.items()),
            case.proof.gpus,
            tuple(case.proof.nodes),
        ),
    )


def gpu_cases() -> list[Case]:
    """Those that need fewer GPUs come first."""
    cases = [case for case in in_running_order(proved_rules()) if case.proof.gpus]
    return sorted(cases, key=lambda case: case.proof.gpus)
