"""Writes `src/raylint/knowledge/timeline.txt`: what each release of Ray Train, AIR and Tune has.

    python scripts/generate_timeline.py [WHEELS]             download what the folder lacks first
    python scripts/generate_timeline.py [WHEELS] --offline   use only the wheels that are there

It reads the last patch of each minor release, some 3.5 GB of wheels, and needs Python 3.11.
`src/raylint/knowledge/timeline.py` describes the format.
"""

from __future__ import annotations

import argparse
import ast
import gc
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import ray_callables as callables
from ray_wheel import Definition, Ray, Reference, Trees, Wheel

from raylint.knowledge.timeline import LIBRARIES, with_parents
from raylint.knowledge.versions import V2_AVAILABLE_FROM

OUTPUT = Path(__file__).parent.parent / "src/raylint/knowledge/timeline.txt"
WHEELS = Path.home() / ".cache/raylint/wheels"
OLDEST = (1, 13)
"""The rules start at 2.0, but must know the names that it dropped."""
WHEEL_PYTHONS = ("3.10", "3.12")
"""No one Python has a wheel of every release."""
OTHER_LOADERS = ("ray", "ray.data")
CONTEXT_GETTERS = ("ray.train.get_context", "ray.tune.get_context")
USED_AS_INSTANCES = ("Trainer", "Checkpoint", "Context")
"""All public methods of such a class are followed; of any other, only those called on the class."""

Version = tuple[int, ...]


class Column(NamedTuple):
    minor: Version
    v2: bool


class Fact(NamedTuple):
    subject: str
    verb: str
    word: str = ""


def is_public(module: str) -> bool:
    parts = module.split(".")
    is_hidden = any(part[0] == "_" or part in ("tests", "examples") for part in parts)
    return ".".join(parts[:2]) in LIBRARIES and not is_hidden


def is_offered(name: str, statement: ast.stmt) -> bool:
    """A function, class, constant or alias; not an import, or a variable such as `logger`."""
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return not name.islower()
    return not isinstance(statement, ast.Import)


class Survey:
    """Gathers facts from each release, and notes which of them are worth keeping."""

    def __init__(self) -> None:
        self.columns: list[Column] = []
        self.facts: dict[Fact, set[Column]] = defaultdict(set)
        self.offered: set[Fact] = set()
        """The `has` facts of names that some release offers, and does not just import."""
        self.exported: set[str] = set()
        """The callables that a package exports or that are marked as public."""

    def add(self, ray: Ray, column: Column) -> None:
        self.columns.append(column)
        for module in sorted(filter(is_public, ray.wheel.modules)):
            for fact in self._of_module(ray, module):
                self.facts[fact].add(column)
        for fact in loading_facts(ray):
            self.facts[fact].add(column)

    def _of_module(self, ray: Ray, module: str) -> Iterator[Fact]:
        yield Fact(module, "module")
        if callables.import_raises(ray, module):
            yield Fact(module, "raises")
        if "__getattr__" in ray.names(module):
            yield Fact(module, "open")
        for name, binding in ray.names(module).items():
            if name[0] == "_":
                continue
            yield (fact := Fact(module, "has", name))
            is_export = ray.wheel.is_package(module) and binding.module.startswith(LIBRARIES)
            if is_export if isinstance(binding, Reference) else is_offered(name, binding.node):
                self.offered.add(fact)
                if (definition := ray.definition(module, name)) is not None:
                    if is_export or "PublicAPI" in callables.decorators(definition.node):
                        self.exported.add(f"{module}.{name}")
                    yield from self._of_callable(ray, f"{module}.{name}", definition)

    def _of_callable(self, ray: Ray, name: str, definition: Definition) -> Iterator[Fact]:
        node = definition.node
        if isinstance(node, ast.FunctionDef):
            signature, runs = callables.function_signature(node), [node]
            if name in CONTEXT_GETTERS and node.returns is not None:
                returned = ast.unparse(node.returns).strip("'")
                if (context := ray.definition(definition.module, returned)) is not None:
                    yield from self._of_members(ray, f"{name}()", callables.class_of(ray, context))
        elif isinstance(node, ast.ClassDef):
            cls = callables.class_of(ray, definition)
            signature, runs = callables.class_signature(cls), list(callables.constructors(ray, cls))
            yield from self._of_members(ray, name, cls)
        else:
            return
        if any(callables.always_raises(ray, function.body) for function in runs):
            yield Fact(name, "raises")
            return
        for function in runs:
            for verb, keyword in callables.rejections(ray, function):
                if keyword[0] != "_" and (signature is None or keyword in signature.keywords):
                    yield Fact(name, verb, keyword)
        if signature is not None:
            yield Fact(name, "arity", str(signature.positional))
            yield from (Fact(name, "takes", keyword) for keyword in signature.keywords)

    def _of_members(self, ray: Ray, name: str, cls: callables.Class) -> Iterator[Fact]:
        members = cls.members()
        if cls.is_complete and "__getattr__" not in members:
            yield Fact(name, "class")
        for member, node in members.items():
            if member[0] == "_":
                continue
            yield (fact := Fact(name, "has", member))
            kinds = callables.decorators(node)
            is_followed = (
                cls.lineage[0].name.endswith(USED_AS_INSTANCES) and "property" not in kinds
            )
            if isinstance(node, ast.FunctionDef) and (
                is_followed or kinds & {"classmethod", "staticmethod"}
            ):
                self.offered.add(fact)
                if callables.always_raises(ray, node.body):
                    yield Fact(f"{name}.{member}", "raises")

    def kept(self) -> Iterator[tuple[Fact, set[Column]]]:
        modules = {fact.subject for fact in self.facts if fact.verb == "module"}
        # A member is worth listing only if a class has lacked it.
        members = {
            fact
            for fact in self.offered
            if fact.subject.removesuffix("()") in self.exported
            and not self.facts.get(Fact(fact.subject, "class"), set()) <= self.facts[fact]
        }
        classes = {fact.subject for fact in members}
        for fact, columns in self.facts.items():
            is_kept = {
                "has": fact in members or (fact in self.offered and fact.subject in modules),
                "class": fact.subject in classes,
                "arity": fact.subject in self.exported,
                "takes": fact.subject in self.exported,
            }
            if is_kept.get(fact.verb, True):
                yield fact, columns


def loading_facts(ray: Ray) -> Iterator[Fact]:
    """What each module loads, less what its parents and the libraries that it loads do."""
    modules = [*OTHER_LOADERS, *filter(is_public, ray.wheel.modules)]
    loads = {module: set(filter(is_public, ray.loaded_by(module))) for module in modules}
    for module, loaded in loads.items():
        parents = with_parents(module)[:-1]
        own = loaded.difference([module], *(loads[parent] for parent in parents))
        libraries = own.intersection(LIBRARIES) if module not in LIBRARIES else set()
        own = own.difference(*(loads[library] for library in libraries)) | libraries
        yield from (Fact(module, "loads", each) for each in own)


def dotted(version: Version) -> str:
    return ".".join(map(str, version))


def ranges(chosen: set[Version], known: list[Version]) -> str:
    """Such as `-2.7,2.41-`. An end is left open so that a new release changes few lines."""
    runs = [list(run) for is_in, run in groupby(known, chosen.__contains__) if is_in]
    ends = (
        ["" if end == edge else dotted(end) for end, edge in ((r[0], known[0]), (r[-1], known[-1]))]
        for r in runs
    )
    return ",".join(map("-".join, ends))


def when(columns: set[Column], every: list[Column]) -> str:
    known, known_v2 = ([c.minor for c in every if c.v2 == v2] for v2 in (False, True))
    with_v1, with_v2 = ({c.minor for c in columns if c.v2 == v2} for v2 in (False, True))
    if with_v2 == with_v1.intersection(known_v2):
        return ranges(with_v1, known)
    return f"{ranges(with_v1, known)}/{ranges(with_v2, known)}"


def lines(survey: Survey) -> Iterator[str]:
    yield "# Written by scripts/generate_timeline.py from Ray's wheels. timeline.py reads it."
    yield "releases\t" + " ".join(dotted(c.minor) for c in survey.columns if not c.v2)
    subjects: dict[str, dict[tuple[str, str], list[str]]] = defaultdict(lambda: defaultdict(list))
    for fact, columns in survey.kept():
        subjects[fact.subject][fact.verb, when(columns, survey.columns)].append(fact.word)
    first_with: dict[str, str] = {}
    for subject, groups in sorted(subjects.items()):
        facts = "\t".join(
            " ".join([verb, span, *sorted(filter(None, words))])
            for (verb, span), words in sorted(groups.items())
        )
        twin = first_with.setdefault(facts, subject)
        is_shorter = twin != subject and len(twin) + 2 < len(facts)
        yield f"{subject}\t{f'= {twin}' if is_shorter else facts}"


def last_patches(versions: Iterable[str]) -> dict[Version, str]:
    numbered = sorted((tuple(map(int, each.split("."))), each) for each in versions)
    return {number[:2]: each for number, each in numbered if number[:2] >= OLDEST}


def wheels_in(folder: Path) -> dict[str, Path]:
    return {path.name.split("-")[1]: path for path in folder.glob("ray-*.whl")}


def download(folder: Path) -> None:
    def pip(python: str, *args: str) -> str:
        command = [sys.executable, "-m", "pip", *args, "--only-binary=:all:"]
        return subprocess.check_output([*command, "--python-version", python], text=True)

    pythons = {
        version: python
        for python in WHEEL_PYTHONS
        for version in re.findall(r"\b\d+\.\d+\.\d+\b", pip(python, "index", "versions", "ray"))
    }
    for version in sorted(set(last_patches(pythons).values()) - wheels_in(folder).keys()):
        print(f"downloading Ray {version}", file=sys.stderr)
        pip(pythons[version], "download", "--no-deps", "--dest", str(folder), f"ray=={version}")


def timeline_of(folder: Path) -> str:
    survey, wheels = Survey(), wheels_in(folder)
    trees: Trees = {}
    for minor, version in last_patches(wheels).items():
        wheel = Wheel(wheels[version], trees)
        for v2 in (False, True) if minor >= V2_AVAILABLE_FROM else (False,):
            survey.add(Ray(wheel, v2), Column(minor, v2))
        trees = wheel.trees
    return "\n".join([*lines(survey), ""])


def main() -> None:
    gc.disable()  # Trees hold no cycles, and searching them for any takes most of the time.
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("wheels", type=Path, nargs="?", default=WHEELS, help="default: %(default)s")
    parser.add_argument("--offline", action="store_true", help="download nothing")
    args = parser.parse_args()
    if not args.offline:
        download(args.wheels)
    OUTPUT.write_text(timeline_of(args.wheels), encoding="utf-8")


if __name__ == "__main__":
    main()
