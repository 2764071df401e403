"""What a run of a script did, and the kinds of symptom to look for in it."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Outcome:
    status: int | None
    """The driver's exit status, or None if it was stopped at the deadline."""
    driver_output: str
    worker_output: str
    labels_read: dict[str, list[str]] = field(default_factory=dict, init=False, compare=False)
    evidence: dict[str, str] = field(default_factory=dict, init=False, compare=False)
    """Each line in which a text was found, and that text. The record keeps these two."""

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
        self.labels_read[label] = printed
        return [_literal(text) for text in printed]

    def value(self, label: str) -> Any:
        """The same, for a label that is printed exactly once."""
        first, *others = self.values(label)
        assert not others, f"`{label}:` was printed more than once\n{self}"
        return first

    def says(self, text: str, output: str) -> bool:
        """Whether `text` is in `output`, which is the driver's or the workers'."""
        lines = [line for line in output.splitlines() if text in line]
        if lines:
            self.evidence[lines[-1]] = text
        return bool(lines)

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
    or_text: str = ""
    """How other releases of a library put it."""
    in_worker: bool = False
    """Look in what the workers print. The driver must still fail."""
    because: str = ""
    """What some process must print as well, where `text` alone could have another cause."""

    @property
    def texts(self) -> list[str]:
        return [text for text in (self.text, self.or_text) if text]

    @property
    def description(self) -> str:
        return f"Fails with {self._quoted}"

    @property
    def _quoted(self) -> str:
        return " or ".join(f"`` {text} ``" if "`" in text else f"`{text}`" for text in self.texts)

    def shows_in(self, outcome: Outcome) -> bool:
        output = outcome.worker_output if self.in_worker else outcome.driver_output
        has_failed = bool(outcome.status) and any(outcome.says(e, output) for e in self.texts)
        return has_failed and (not self.because or outcome.says(self.because, outcome.output))


@dataclass(frozen=True)
class Hang(Error):
    """The run waits until a shortened timeout ends it, with an error that holds `text`."""

    @property
    def description(self) -> str:
        return f"Hangs, until a shortened timeout raises {self._quoted}"


@dataclass(frozen=True)
class Observed:
    """The run succeeds, and `holds` is true of what it printed."""

    description: str
    holds: Callable[[Outcome], bool]

    def shows_in(self, outcome: Outcome) -> bool:
        return outcome.succeeded and self.holds(outcome)


Symptom = Error | Observed
