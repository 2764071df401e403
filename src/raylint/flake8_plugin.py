"""The flake8 plugin. flake8 applies `noqa` and its own selection to what it yields."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar

from raylint.arguments import ray_version
from raylint.engine.baseline import Baselines
from raylint.engine.checker import Checker
from raylint.errors import RaylintError
from raylint.output.text import printable
from raylint.project.files import FileStore
from raylint.project.settings import Options
from raylint.rules.catalog import OFF_BY_DEFAULT, UNPINNED, catalog
from raylint.source.encoding import encode_like_source
from raylint.version import __version__

if TYPE_CHECKING:
    import ast


class Plugin:
    name = "raylint"
    version = __version__

    _options: ClassVar[Options] = Options()
    _stdin_name: ClassVar[str | None] = None
    _checker: ClassVar[Checker | None] = None
    """One for each process, so that a project is indexed once."""
    _baselines: ClassVar[Baselines] = Baselines()

    def __init__(self, tree: ast.AST, filename: str, lines: list[str]) -> None:
        # flake8 runs a plugin once for each file only if it takes `tree`.
        self._filename = filename
        self._lines = lines

    @staticmethod
    def add_options(parser: Any) -> None:
        parser.add_option(
            "--raylint-ray-version",
            type=ray_version,
            metavar="X.Y[.Z]",
            parse_from_config=True,
            help="the Ray to check against",
        )
        parser.add_option(
            "--raylint-train-api",
            choices=("v1", "v2"),
            parse_from_config=True,
            help="the Train API to check against",
        )
        parser.add_option(
            "--raylint-baseline",
            metavar="FILE",
            parse_from_config=True,
            normalize_paths=True,
            help="report only the findings that this file does not hold",
        )

    @classmethod
    def parse_options(cls, options: argparse.Namespace) -> None:
        # flake8 turns default-ignored codes on whenever `--ignore` is given, so we gate them here.
        asked = {*(options.select or ()), *(options.extend_select or ())}
        # If flake8 will drop RAY703, the places that it stands for must be reported themselves.
        ignored = (*(options.ignore or ()), *(options.extend_ignore or ()))
        is_left_out = options.select is not None and not UNPINNED.startswith(tuple(asked))
        cls._options = Options(
            ignore=(UNPINNED,) if is_left_out or UNPINNED.startswith(ignored) else (),
            extend_select=tuple(asked & OFF_BY_DEFAULT & catalog().keys()),
            force_exclude=True,
            ray_version=options.raylint_ray_version,
            train_api=options.raylint_train_api,
            baseline=options.raylint_baseline,
        )
        cls._stdin_name = options.stdin_display_name if "-" in options.filenames else None
        cls._checker, cls._baselines = None, Baselines()

    def run(self) -> Iterator[tuple[int, int, str, type]]:
        # An exception would abort flake8's whole run.
        try:
            lines = list(self._findings())
        except RaylintError as error:
            lines = [(1, 0, f"RAY001 this file was not checked: {error}")]
        except Exception as error:
            lines = [
                (1, 0, f"RAY001 this file was not checked, because of a bug in raylint: {error!r}")
            ]
        for row, column, message in lines:
            yield row, column, printable(message), type(self)

    def _findings(self) -> Iterator[tuple[int, int, str]]:
        # flake8 checks an option's choices only on its command line.
        if (api := self._options.train_api) not in (None, "v1", "v2"):
            raise RaylintError(f"raylint-train-api must be v1 or v2, not {api}")
        path = os.path.abspath(self._filename)
        if self._filename == self._stdin_name:
            store = FileStore({path: encode_like_source("".join(self._lines))})
            checker = Checker(self._options, store, wants_fixes=False)
        else:
            checker = Plugin._checker = Plugin._checker or Checker(self._options, wants_fixes=False)
        outcome, _ = self._baselines.check(checker, checker.named_files([path]), honours_noqa=False)
        for finding in outcome.findings:
            if finding.span.path == path:
                row, column = finding.span.start
                yield row, column - 1, f"{finding.code} {finding.message}"
        if problem := outcome.internal_errors.get(path):
            yield 1, 0, f"RAY001 this file was {problem}"
