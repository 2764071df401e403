"""The manifest that runs the entry file: its arguments, environment and Ray."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator
from functools import cached_property

from raylint.analysis.syntax.scopes import parameters_of
from raylint.analysis.trace.defaults import is_stated, stated_at
from raylint.analysis.trace.gaps import Gap, Why
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import Function, Unknown, fixed
from raylint.findings import Span
from raylint.knowledge.versions import Target, uses_v2
from raylint.project.manifests import Command
from raylint.project.shell import is_substituted
from raylint.project.workspace import TrackedWorkspace
from raylint.source.parsing import Site

MAX_COMMANDS = 6
_LONGEST_NUMBER = 20
_V2_SWITCH = "RAY_TRAIN_V2_ENABLED"


class Commands:
    """They are looked for only once the code asks for something that one could give."""

    def __init__(self, workspace: TrackedWorkspace, script: str) -> None:
        self._workspace, self._script = workspace, script
        self._index = 0

    @cached_property
    def all(self) -> list[Command]:
        return self._workspace.commands(self._script)

    @property
    def asked_for(self) -> list[Command]:
        return self.all if "all" in vars(self) else []

    @property
    def current(self) -> Command | None:
        return self.all[self._index] if self.all else None

    def advance(self) -> bool:
        """Goes on to the next, if there is one that could make a difference."""
        has_next = self._index + 1 < min(len(self.asked_for), MAX_COMMANDS)
        self._index += has_next
        return has_next

    def for_a_job(self, run: Run, site: Site) -> Callable[[], list[Command]]:
        """Gives, once the analysis is over, the commands for which its present pass stands.

        If a rule is the first to ask, it is `run` that gets the notes on them.
        """
        index = self._index

        def commands() -> list[Command]:
            is_first = "all" not in vars(self)
            found = [self.all[index]] if self._index else self.all
            unread = (gap for gap in self.gaps(site) if gap.why is Why.CONFIG)
            run.gaps |= dict.fromkeys(unread if is_first else ())
            return found

        return commands

    def gaps(self, site: Site) -> Iterator[Gap]:
        for command in self.asked_for:
            if command.problem:
                name = os.path.basename(command.span.path)
                yield Gap(site, Why.CONFIG, f"{name} was not read ({command.problem})")
        if len(self.asked_for) > MAX_COMMANDS:
            reason = f"only {MAX_COMMANDS} of its {len(self.all)} manifests were followed"
            yield Gap(site, Why.COMMANDS, reason)

    def word(self, index: object) -> Unknown | None:
        """An item of `sys.argv`."""
        command = self.current if type(index) is int else None
        if command is None or type(index) is not int or not 0 < index <= len(command.arguments):
            return None
        return given(command.arguments[index - 1], command.span)

    def option(self, function: Function, name: str, declared: Unknown) -> Unknown:
        """A parameter of a command-line function, whose flag is taken to be spelled like it."""
        if (command := self.current) is None:
            return declared
        line = CommandLine(command, ())
        words = {flag.lstrip("-").replace("-", "_"): text for flag, text in line.options.items()}
        if name not in words:
            names = {each.name.value for each in parameters_of(function.node)}
            return Unknown() if line.is_open or words.keys() - names else declared
        text, kind = words[name] or "$", type(fixed(declared.default))
        if kind is int and text.isdecimal() and len(text) < _LONGEST_NUMBER:
            return stated_at(int(text), command.span, How.ARGUMENT)
        return given(text, command.span) if kind is str and is_stated(declared) else Unknown()

    def target(self, target: Target) -> Target:
        """The cluster's image settles a Ray that the pins leave open."""
        command = None if target.stated else self.current
        if command is None or command.ray is None:
            return target
        asked = target.asks_for_v2
        if asked is None and _V2_SWITCH in command.environment:
            asked = command.environment[_V2_SWITCH].lower() in ("1", "true")
        origin = f"the image in {os.path.basename(command.span.path)}"
        return target._replace(
            version=command.ray, v2=uses_v2(command.ray, asked), stated=True, origin=origin
        )


def given(text: str, span: Span) -> Unknown:
    """A word of a command, or the value of one of its variables."""
    return Unknown() if is_substituted(text) else stated_at(text, span, How.ARGUMENT)


class CommandLine:
    """A command's words, sorted by which flags take a value."""

    def __init__(self, command: Command, switches: Collection[str]) -> None:
        self.options: dict[str, str | None] = {}
        """By flag; None for a switch."""
        self.positional: list[str] = []
        words = list(command.arguments)
        while words:
            word = words.pop(0)
            flag, has_value, value = word.partition("=")
            if not word.startswith("-"):
                self.positional.append(word)
            elif has_value or flag in switches or not words or words[0].startswith("--"):
                self.options[flag] = value if has_value else None
            else:
                self.options[flag] = words.pop(0)
        self.is_open = bool(command.problem) or any(
            is_substituted(word[:2]) for word in (*self.positional, *self.options)
        )
        """Whether it may hold any option besides."""
