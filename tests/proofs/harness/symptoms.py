"""What a run of a script did, and the kinds of symptom to look for in it."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Outcome:
    status: int | None
    """The driver's exit status, or None if it was stopped at the deadline."""
    driver_output: str
    worker_output: str

    @property
    def succeeded(self) -> bool:
        return self.status == 0

    @property
    def output(self) -> str:
        return f"{self.worker_output}\n{self.driver_output}"

    def values(self, label: str) -> list[Any]:
        """What each `print("label:", value)` printed, in any process. There must be one."""
        printed = re.findall(rf"^{re.escape(label)}: (.*)$", self.output, re.MULTILINE)
        assert printed, f"nothing printed `{label}:`\n{self}"
        return [_literal(text) for text in printed]

    def value(self, label: str) -> Any:
        """The same, for a label that is printed exactly once."""
        first, *others = self.values(label)
        assert not others, f"`{label}:` was printed more than once\n{self}"
        return first

    def __str__(self) -> str:
        ending = "stopped at the deadline" if self.status is None else f"exit status {self.status}"
        return (
            f"--- workers\n{self.worker_output[-3000:].strip()}\n"
            f"--- driver ({ending})\n{self.driver_output[-5000:].strip()}"
        )


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (SyntaxError, ValueError):
        return text


@dataclass(frozen=True)
class Error:
    """The driver fails, and what it prints holds `text`."""

    text: str

    @property
    def description(self) -> str:
        return f"Fails with `` {self.text} ``" if "`" in self.text else f"Fails with `{self.text}`"

    def shows_in(self, outcome: Outcome) -> bool:
        return bool(outcome.status) and self.text in outcome.driver_output


@dataclass(frozen=True)
class Hang(Error):
    """The run waits until a shortened timeout ends it, with an error that holds `text`."""

    @property
    def description(self) -> str:
        return f"Hangs, until a shortened timeout raises `{self.text}`"


@dataclass(frozen=True)
class Observed:
    """The run succeeds, and `holds` is true of what it printed."""

    description: str
    holds: Callable[[Outcome], bool]

    def shows_in(self, outcome: Outcome) -> bool:
        return outcome.succeeded and self.holds(outcome)


Symptom = Error | Observed
