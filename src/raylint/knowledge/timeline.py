"""What each release of Ray Train, AIR and Tune has, as `scripts/generate_timeline.py` found it.

A line of `timeline.txt` is a dotted name and its facts, with tabs between them; or `= other` for a
name with the same facts as another. A fact is a verb, the releases in which it holds, and any
words. Releases read `-2.7,2.41-`, or `V1's/V2's` where Train V2 makes a difference.

| Verb | The name ... |
|---|---|
| `module` | can be imported |
| `class` | is a class whose members are all known |
| `open` | is a module that makes up its members on demand |
| `has` | has these members |
| `loads` | loads these modules when it is imported |
| `raises` | raises when it is imported or called |
| `arity` | takes this many positional arguments, and no keywords but those that it `takes` |
| `rejects`, `rejects-unless-none` | raises if it is given one of these keywords |

The text is searched, not parsed, so a script pays only for the names that it uses.
"""

from __future__ import annotations

import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from raylint.knowledge.libraries.ray import RAY_LIBRARIES
from raylint.knowledge.library import under
from raylint.knowledge.versions import V2_AVAILABLE_FROM, Target

Minor = tuple[int, ...]

LIBRARIES = tuple(f"ray.{name}" for name in RAY_LIBRARIES)
OLDEST_CHECKED = (2, 0)
_RAISING_BY_DEFAULT = under(
    "ray.tune",
    "report checkpoint_dir get_trial_dir get_trial_name get_trial_id get_trial_resources",
) | under("ray.air", "Checkpoint checkpoint.Checkpoint")
"""On 2.7 these raise unless a variable turns the new storage off, which the generator misses."""


class Release(NamedTuple):
    """A minor release that the data covers, with Train V2 on or off."""

    minor: Minor
    v2: bool
    is_charted: bool = True
    """False if it stands in for a newer release, which may have names that the data lacks."""

    def __str__(self) -> str:
        return f"Ray {self.minor[0]}.{self.minor[1]}"


class Fact(NamedTuple):
    verb: str
    releases: str
    words: tuple[str, ...]

    def holds_in(self, release: Release) -> bool:
        ranges = self.releases.split("/")[-1 if release.v2 else 0]
        return any(
            (not first or _minor(first) <= release.minor)
            and (not last or release.minor <= _minor(last))
            for first, dash, last in (each.partition("-") for each in ranges.split(","))
            if dash
        )


class Absence(NamedTuple):
    name: str
    """The first part of a dotted name that is not there, or that raises."""
    raises: bool
    at_import: bool
    """False if it can be imported, and fails only when it is called."""


@cache
def _text() -> str:
    with open(os.path.join(os.path.dirname(__file__), "timeline.txt"), encoding="utf-8") as file:
        return file.read()


def _line(subject: str) -> str:
    text = _text()
    start = text.find(f"\n{subject}\t")
    return text[start + len(subject) + 2 : text.index("\n", start + 1)] if start >= 0 else ""


@cache
def _minor(written: str) -> Minor:
    return tuple(map(int, written.split(".")))


@cache
def minors() -> list[Minor]:
    return [_minor(each) for each in _line("releases").split()]


def subjects() -> list[str]:
    return [line.partition("\t")[0] for line in _text().splitlines() if line.startswith("ray")]


def release_of(target: Target) -> Release:
    """The newest release in the data that is not newer than the target."""
    index = bisect_right(minors(), target.version[:2])
    return Release(minors()[max(index - 1, 0)], target.v2, not is_beyond_the_data(target))


def is_beyond_the_data(target: Target) -> bool:
    return target.version[:2] > minors()[-1]


def releases() -> list[Release]:
    """Oldest first, each in every Train mode that it has."""
    every = (Release(minor, v2) for minor in minors() for v2 in (False, True))
    return [each for each in every if not each.v2 or each.minor >= V2_AVAILABLE_FROM]


@cache
def facts_about(subject: str) -> tuple[Fact, ...]:
    line = _line(subject)
    if line.startswith("= "):
        return facts_about(line[2:])
    split = (each.split(" ") for each in line.split("\t") if each)
    facts = tuple(Fact(verb, releases, tuple(words)) for verb, releases, *words in split)
    return (*facts, Fact("raises", "2.7-2.7", ())) if subject in _RAISING_BY_DEFAULT else facts


def _facts(subject: str, verb: str, release: Release | None) -> Iterator[Fact]:
    matching = (fact for fact in facts_about(subject) if fact.verb == verb)
    return (fact for fact in matching if release is None or fact.holds_in(release))


def holds(subject: str, verb: str, release: Release | None = None) -> bool:
    """In the release; with none, in any."""
    return any(_facts(subject, verb, release))


def words(subject: str, verb: str, release: Release | None = None) -> set[str]:
    return {word for fact in _facts(subject, verb, release) for word in fact.words}


def is_library_name(dotted: str) -> bool:
    return ".".join(dotted.split(".", 2)[:2]) in LIBRARIES


@cache
def absence(dotted: str, release: Release) -> Absence | None:
    """Why the name cannot be used. None if it can, or if no release in the data has it."""
    if not is_library_name(dotted):
        return None
    owner, *members = dotted.split(".")
    for member in members:
        name = f"{owner}.{member.removesuffix('()')}"
        is_module = holds(name, "module", release)
        if not is_module and member.removesuffix("()") not in words(owner, "has", release):
            was_there = holds(name, "module") or member in words(owner, "has")
            if was_there and _lists_its_members(owner, release):
                return Absence(name, raises=False, at_import=True)
        if holds(name, "raises", release):
            return Absence(name, raises=True, at_import=is_module)
        owner = f"{owner}.{member}"
    return None


def _lists_its_members(owner: str, release: Release) -> bool:
    if owner == "ray" or holds(owner, "class", release):
        return True
    return holds(owner, "module", release) and not holds(owner, "open", release)


def is_offered(dotted: str, release: Release) -> bool:
    """Whether the data says that a module, or a module's member, is there and works."""
    owner, _, member = dotted.rpartition(".")
    is_there = holds(dotted, "module", release) or member in words(owner, "has", release)
    return is_there and absence(dotted, release) is None


def with_parents(module: str) -> list[str]:
    parts = module.split(".")
    return [".".join(parts[:length]) for length in range(1, len(parts) + 1)]


def loaded_by(modules: Iterable[str], release: Release) -> set[str]:
    """The public modules of Train, AIR and Tune that importing these may load."""
    loaded: set[str] = set()
    pending = list(modules)
    while pending:
        for module in set(with_parents(pending.pop())) - loaded:
            loaded.add(module)
            pending += words(module, "loads", release) - loaded
    return loaded
