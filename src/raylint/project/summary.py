"""The first gate: what a search of a file's text says about it, with no parsing."""

from __future__ import annotations

import re
from typing import NamedTuple

from raylint.errors import UnreadableFile
from raylint.knowledge.known import ALWAYS_OUTSIDE, TRAINER_NAMES
from raylint.knowledge.libraries.ray import RAY_LIBRARIES, TUNER
from raylint.project.files import FileStore
from raylint.source.document import Document, is_notebook
from raylint.source.encoding import decode_leniently
from raylint.source.syntax import strings_and_comments, without_prose

CHANGES_PATH = "+"
"""Among the imported names of a file that may add folders to `sys.path`."""
DATACLASS_WORD = re.compile(r"dataclass(?<!\wdataclass)\b")
_DATA = "data"
_LISTED = re.compile(r"(\w[\w.]*)(?:\s+as\s+(\w+))?")
# This starts with a literal, so that the search can skip ahead to it.
_IMPORT = re.compile(r"import(?<![\w.]import)\b[ \t]*(\([^()]*\)|(?:[^\n;#\\]+|\\\n)*)")
_FROM = re.compile(r"(?:^|[;:])[ \t]*from[ \t]*([\w. \t]*?)[\s\\]*\Z")
_LONGEST_FROM_CLAUSE = 300
_RUN_MAGIC = re.compile(r"(?m)^[ \t]*(?:# MAGIC )?%run\b[^\r\n]*")
_BUILDS_A_JOB = re.compile(
    rf"\b(?:{'|'.join(sorted(name.rpartition('.')[2] for name in {*TRAINER_NAMES, TUNER}))})\("
)


class Summary(NamedTuple):
    uses_ray: bool = False
    has_dataclass: bool = False
    imported: str = ""
    """The dotted names that it may import from the project, joined by spaces."""
    uses_data: bool = False
    """Whether it uses Ray Data, which alone makes no job."""


def code_of(store: FileStore, path: str) -> str:
    """A file's text, for searching. A notebook's is its code, or all of it if it is broken."""
    data = store.read(path)
    if is_notebook(path):
        try:
            cells = Document(path, data).cells
            return "\n".join(cell.source for cell in cells).replace("\r\n", "\n")
        except UnreadableFile:
            return decode_leniently(data).replace("\\n", "\n")
    return decode_leniently(data)


def summarise(store: FileStore, path: str) -> Summary:
    try:
        text = code_of(store, path)
    except OSError:
        # Nothing says that it can be passed over, so the attempt to analyse it reports the cause.
        return Summary(uses_ray=True)
    summary = _summary_of(text)
    # All the code of a broken notebook lies in strings.
    is_of_interest = (summary.uses_ray or summary.uses_data) and not is_notebook(path)
    if not is_of_interest or not _has_prose_that_imports(text):
        return summary
    in_code = _summary_of(without_prose(text))
    uses_ray = in_code.uses_ray or run_before_a_job(text) is not None
    return summary._replace(uses_ray=uses_ray, uses_data=in_code.uses_data)


def _has_prose_that_imports(text: str) -> bool:
    """As the examples in docstrings do. Quotes that do not pair up may hide real code."""
    is_paired = not any(text.count(quotes) % 2 for quotes in ('"""', "'''"))
    return is_paired and any("import " in each[0] for each in strings_and_comments(text))


def _summary_of(text: str) -> Summary:
    imported = {CHANGES_PATH} if "sys.path" in text else set()
    libraries, ray_names = set[str](), set[str]()
    for match in _IMPORT.finditer(text):
        listed = _LISTED.findall(re.sub(r"#.*", "", match[1]) if "#" in match[1] else match[1])
        package = _from_clause(text, match.start())
        if package is None:
            for name, alias in listed:
                parts = name.split(".")
                if parts[0] == "ray":
                    libraries.update(parts[1:2])
                    ray_names.add(alias or "ray")
                elif parts[0] not in ALWAYS_OUTSIDE:
                    imported.update(".".join(parts[:end]) for end in range(1, len(parts) + 1))
        elif package == "ray":
            libraries.update(RAY_LIBRARIES if "*" in match[1] else (name for name, _ in listed))
        elif package.partition(".")[0] in ALWAYS_OUTSIDE:
            libraries.update(package.split(".")[1:2] if package.startswith("ray.") else ())
        elif package:
            prefix = package if package.endswith(".") else f"{package}."
            imported.update([package, *(prefix + name for name, _ in listed)])

    def uses(*wanted: str) -> bool:
        is_imported = not libraries.isdisjoint(wanted)
        return is_imported or any(_reads_library(text, name, wanted) for name in ray_names)

    names = " ".join(sorted(imported))
    uses_ray = uses(*RAY_LIBRARIES) or run_before_a_job(text) is not None
    return Summary(uses_ray, _has_dataclass(text), names, uses(_DATA))


def _has_dataclass(text: str) -> bool:
    if "dataclass" not in text or not DATACLASS_WORD.search(text):
        return False
    return "@dataclass" in text or DATACLASS_WORD.search(without_prose(text)) is not None


def builds_a_job(text: str) -> bool:
    return _BUILDS_A_JOB.search(text) is not None or "tune.run" in text


def run_before_a_job(text: str) -> re.Match[str] | None:
    """A `%run` in a notebook that builds a trainer or a Tuner, and may get Ray's names from it."""
    return _RUN_MAGIC.search(text) if "%run" in text and _BUILDS_A_JOB.search(text) else None


def _reads_library(text: str, ray: str, libraries: tuple[str, ...]) -> bool:
    """Whether `ray.train` or the like is used as an attribute, and not only in a docstring."""
    attribute = re.compile(rf"{re.escape(ray)}[\s\\]*\.[\s\\]*(?:{'|'.join(libraries)})\b")
    return bool(attribute.search(text) and attribute.search(without_prose(text)))


def _from_clause(text: str, import_at: int) -> str | None:
    earliest = max(import_at - _LONGEST_FROM_CLAUSE, 0)
    line_start = text.rfind("\n", earliest, import_at) + 1 or earliest
    if text[line_start - 2 : line_start] == "\\\n":
        line_start = text.rfind("\n", earliest, line_start - 1) + 1 or earliest
    match = _FROM.search(text[line_start:import_at])
    return "".join(match[1].split()) if match else None
