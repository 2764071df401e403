"""raylint from Python. What the `raylint` package exports is public; all else is private."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, TypedDict

from raylint.engine.checker import Checker, Outcome
from raylint.engine.promises import promised
from raylint.engine.repair import repair, write_changes
from raylint.errors import RaylintError
from raylint.findings import Finding
from raylint.project.files import FileStore
from raylint.project.settings import Options, parse_ray_version
from raylint.source.encoding import decode_source, encode_like_source

if TYPE_CHECKING:
    from typing_extensions import Unpack

Path = str | os.PathLike[str]


class Keywords(TypedDict, total=False):
    """The keywords of every function. Each means what the command's option of that name means."""

    select: Sequence[str]
    extend_select: Sequence[str]
    ignore: Sequence[str]
    exclude: Sequence[str]
    extend_exclude: Sequence[str]
    force_exclude: bool
    ray_version: str
    train_api: Literal["v1", "v2"]
    unsafe_fixes: bool
    baseline: Path
    config: Path
    isolated: bool
    cache_dir: Path
    """Nothing is cached unless this is given."""
    jobs: int


class FixedFiles(NamedTuple):
    fixed: dict[str, int]
    """How many findings were fixed in each file that was written, by absolute path."""
    failed: dict[str, str]
    """The files that had to be left as they were, each with the reason."""
    findings: list[Finding]
    """What remains."""


class FixedSource(NamedTuple):
    source: str
    fixed: int
    findings: list[Finding]
    """What remains, at its place in the fixed source."""


def check(paths: Path | Iterable[Path], **keywords: Unpack[Keywords]) -> list[Finding]:
    """The findings in these files and folders, and those that their jobs cause in other files."""
    checker = Checker(_options(keywords))
    return _check(checker, checker.named_files(_listed(paths)))


def fix(paths: Path | Iterable[Path], **keywords: Unpack[Keywords]) -> FixedFiles:
    """Applies the fixes and writes the files."""
    checker = Checker(_options(keywords))
    files = checker.named_files(_listed(paths))
    changes, outcome, *_ = repair(checker, files)
    _raise_on_bugs(outcome)
    failed = write_changes(changes)
    fixed = {path: change.fixes for path, change in changes.items() if path not in failed}
    remaining = _check(Checker(checker.options), files) if failed else outcome.findings
    return FixedFiles(fixed, failed, remaining)


def check_source(source: str, filename: Path = "-", **keywords: Unpack[Keywords]) -> list[Finding]:
    """Checks the text as if it were saved as `filename`, in that file's project."""
    return _check(*_as_if_saved(source, filename, keywords))


def fix_source(source: str, filename: Path = "-", **keywords: Unpack[Keywords]) -> FixedSource:
    """Fixes the text as if it were saved as `filename`. No file is written."""
    changes, outcome, *_ = repair(*_as_if_saved(source, filename, keywords))
    _raise_on_bugs(outcome)
    if (change := changes.get(os.path.abspath(filename))) is None:
        return FixedSource(source, 0, outcome.findings)
    mark = "\ufeff" if source.startswith("\ufeff") else ""
    return FixedSource(mark + decode_source(change.after).text, change.fixes, outcome.findings)


def _as_if_saved(source: str, filename: Path, keywords: Keywords) -> tuple[Checker, list[str]]:
    path = os.path.abspath(filename)
    store = FileStore({path: encode_like_source(source.removeprefix("\ufeff"))})
    checker = Checker(_options(keywords), store)
    return checker, checker.named_files([path])


def _check(checker: Checker, files: list[str]) -> list[Finding]:
    outcome, _ = promised(checker, files)
    _raise_on_bugs(outcome)
    return outcome.findings


def _raise_on_bugs(outcome: Outcome) -> None:
    for path, problem in outcome.internal_errors.items():
        raise RaylintError(f"{path}: {problem}")


def _listed(items: Path | Iterable[Path]) -> tuple[str, ...]:
    """A lone string stands for itself, not for its characters."""
    if isinstance(items, str | os.PathLike):
        return (os.fspath(items),)
    return tuple(os.fspath(item) for item in items)


def _options(keywords: Keywords) -> Options:
    def path(given: Path | None) -> str | None:
        return None if given is None else os.fspath(given)

    if unknown := sorted(keywords.keys() - Keywords.__annotations__.keys()):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    select, exclude = keywords.get("select"), keywords.get("exclude")
    version, train_api = keywords.get("ray_version"), keywords.get("train_api")
    if train_api not in (None, "v1", "v2"):
        raise RaylintError('train_api must be "v1" or "v2"')
    try:
        ray_version = None if version is None else parse_ray_version(version)
    except ValueError as error:
        raise RaylintError(f"ray_version {error}") from None
    return Options(
        select=None if select is None else _listed(select),
        extend_select=_listed(keywords.get("extend_select", ())),
        ignore=_listed(keywords.get("ignore", ())),
        exclude=None if exclude is None else _listed(exclude),
        extend_exclude=_listed(keywords.get("extend_exclude", ())),
        force_exclude=keywords.get("force_exclude", False),
        ray_version=ray_version,
        train_api=train_api,
        unsafe_fixes=keywords.get("unsafe_fixes"),
        baseline=path(keywords.get("baseline")),
        config=path(keywords.get("config")),
        isolated=keywords.get("isolated", False),
        use_cache=keywords.get("cache_dir") is not None,
        cache_dir=path(keywords.get("cache_dir")),
        jobs=keywords.get("jobs", 1),
    )
