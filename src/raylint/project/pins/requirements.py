"""The ways to write one requirement (pip's, conda's, Poetry's), each turned into PEP 440."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

from raylint.knowledge.libraries.lightning import DISTRIBUTIONS
from raylint.knowledge.versions import PINNED_PACKAGES, Pin

READ_PACKAGES = (*PINNED_PACKAGES, *DISTRIBUTIONS)
ANY_VERSION = ">=0"
_NAME = re.compile(r"[A-Za-z][\w.-]*")
_CONDA_RAY = re.compile(r"ray-(?:air|all|core|data|default|rllib|serve|train|tune)")
_CONDA = re.compile(r"(?:[\w./-]+::)?([A-Za-z][\w.-]*)\s*(.*)")
_CLAUSE = re.compile(
    r"(\^|~=?|===?|=|!=|[<>]=?)?\s*v?(\d{1,9}(?:\.\d{1,9}){0,2})(\.?\*)?([\w.+]*)", re.ASCII
)
ARCHIVE = re.compile(
    rf"/({'|'.join(PINNED_PACKAGES)}|{_CONDA_RAY.pattern})-(\d[\w.]*)[^\s/]*\.(?:whl|conda|bz2)\b"
)
_INSTALL = (
    r"\b(?:pip[\d.]*|conda|mamba|micromamba|uv)(?:[ \t]+-[-\w]+)*[ \t]+(?:install|add)\b"
    r"((?:\\[ \t]*\n|[^\n&|#])*)"
)
_SHELL_WORD = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s"'\\;])+(?:[ \t]+[=<>~]=[ \t]*[\d.]+)?"""
# Ray's nightly builds have all borne this number, whatever release they were near.
_NIGHTLY = "3.0.0.dev0"
_LONGEST = 200
_CLUSTER = {
    "os_name": "posix",
    "platform_machine": "x86_64",
    "implementation_name": "cpython",
    "platform_python_implementation": "CPython",
    "platform_system": "Linux",
    "sys_platform": "linux",
}
_PYTHONS = [
    {"python_version": f"3.{minor}", "python_full_version": f"3.{minor}.9"}
    for minor in range(6, 16)
]


class Wanted(NamedTuple):
    """A package, and the versions of it that will do."""

    package: str
    specifier: str


class Mention(NamedTuple):
    """A requirement, and its place in a text."""

    package: str
    specifier: str
    start: int
    end: int
    group: str = ""
    """Names the extra that it belongs to, which may never be installed with another."""


def constraint(name: str, versions: str, is_prefix: bool = False) -> Wanted | None:
    """None if the package is of no interest. A Ray of any version has an empty specifier.

    With `is_prefix`, a bare `3.11` means any 3.11, as it does to conda and pyenv.
    """
    package = _package(name)
    if package is None or len(versions) > _LONGEST or _NIGHTLY in versions or "|" in versions:
        return None
    if versions != "*" and _CLAUSE.sub("", versions).strip(", \t"):
        return None
    clauses = (_clause(match, is_prefix) for match in _CLAUSE.finditer(versions))
    specifier = ",".join(clauses) or (ANY_VERSION if package in DISTRIBUTIONS else "")
    return Wanted(package, specifier) if specifier or package == "ray" else None


def _package(name: str) -> str | None:
    name = name.lower().replace("_", "-")
    if _CONDA_RAY.fullmatch(name):
        return "ray"
    name = "torch" if name == "pytorch" else name
    return name if name in READ_PACKAGES else None


def _clause(match: re.Match[str], is_prefix: bool) -> str:
    """A pre-release or a local build counts as its release."""
    operator, release, star, _ = match.groups()
    parts = [int(part) for part in release.split(".")]
    release = ".".join(map(str, parts))
    if operator in ("^", "~", "~="):
        if operator == "^":
            kept = next((i for i, part in enumerate(parts) if part), len(parts) - 1)
        else:
            kept = min(len(parts) - 1, 1) if operator == "~" else max(len(parts) - 2, 0)
        return f">={release},<{'.'.join(map(str, [*parts[:kept], parts[kept] + 1]))}"
    if operator not in (None, "=", "==", "===", "!="):
        return operator + release
    is_open = len(parts) < 3 and (star or operator == "=" or (operator is None and is_prefix))
    return ("!=" if operator == "!=" else "==") + release + (".*" if is_open else "")


def pip_requirement(text: str) -> Wanted | None:
    if archive := ARCHIVE.search(text):
        return constraint(archive[1], archive[2])
    name = _NAME.match(text)
    if name is None or name[0].lower().replace("_", "-") not in READ_PACKAGES:
        return None
    from packaging.requirements import Requirement

    try:
        requirement = Requirement(text)
        if (marker := requirement.marker) is not None:
            # The cluster's Python is not known. Pins of Ray that it chooses between conflict.
            holds = [marker.evaluate(_CLUSTER | python) for python in _PYTHONS]
            if not (any(holds) if name[0].lower() == "ray" else all(holds)):
                return None
    except (ValueError, KeyError, RecursionError):
        return None
    return constraint(requirement.name, ",".join(sorted(map(str, requirement.specifier))))


def conda_requirement(text: str) -> Wanted | None:
    """Also reads pip's form, which conda files and install commands hold as well."""
    match = _CONDA.fullmatch(text)
    if match is None or re.search(r"[\[(;@]", text) or ARCHIVE.search(text):
        return pip_requirement(text)
    without_build = re.sub(r"(?<=[\w*])[= ][\w*]+$", "", match[2])
    return constraint(match[1], without_build, is_prefix=True)


def installed(text: str) -> Iterator[Mention]:
    """What the `pip install` and `conda install` commands in a shell text ask for."""
    for command in re.finditer(_INSTALL, text):
        for word in re.compile(_SHELL_WORD).finditer(text, *command.span(1)):
            if wanted := conda_requirement(re.sub("[\"']", "", word[0])):
                yield Mention(*wanted, *word.span())


_Pinned = TypeVar("_Pinned", Mention, Pin)


def overridden(earlier: Iterable[_Pinned], installs: Iterable[_Pinned]) -> list[_Pinned]:
    """Installing an exact version replaces whichever was there."""
    present = list(earlier)
    for new in installs:
        if new.specifier.startswith("=="):
            present = [each for each in present if each.package != new.package]
        present.append(new)
    return present
