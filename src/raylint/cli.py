"""The `raylint` command."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence
from typing import TextIO

from raylint.arguments import build_parser, options_from
from raylint.engine.checker import Checker, Outcome
from raylint.errors import RaylintError
from raylint.findings import Finding
from raylint.output.text import printable, shown_path
from raylint.project.files import FileStore

CLEAN, FINDINGS, ERROR = 0, 1, 2
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def run() -> None:
    """The entry point of the process."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = main(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except BrokenPipeError:
        # Python flushes standard output again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = _PIPE_CLOSED
    sys.exit(status)


def main(argv: Sequence[str]) -> int:
    args = build_parser().parse_intermixed_args(argv)
    try:
        return _Command(args).run()
    except RaylintError as error:
        _error(str(error))
        return ERROR


def _error(message: str) -> None:
    print(f"raylint: error: {printable(message)}", file=sys.stderr)


class _Command:
    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args
        self._format = args.output_format or ("full" if sys.stdout.isatty() else "concise")
        self._stdin_path: str | None = None
        self._has_failed = False

    def run(self) -> int:
        args = self._args
        if args.explain is not None or args.list_rules:
            from raylint.output import rules
            from raylint.rules.catalog import rule_named

            sys.stdout.write(
                rules.listing() if args.list_rules else rules.explanation(rule_named(args.explain))
            )
            return CLEAN
        checker = Checker(options_from(args), self._store())
        files = checker.named_files([self._stdin_path] if self._stdin_path else args.paths or ["."])
        if args.show_jobs:
            has_findings = self._show_jobs(checker, files)
        elif args.diff:
            has_findings = self._diff(checker, files)
        elif args.fix:
            has_findings = self._fix(checker, files)
        else:
            has_findings = self._report(checker, checker.check(files), sys.stdout)
        if self._has_failed:
            return ERROR
        return FINDINGS if has_findings and not args.exit_zero else CLEAN

    def _store(self) -> FileStore:
        args = self._args
        if "-" not in args.paths and (args.stdin_filename is None or args.paths):
            return FileStore()
        if len(args.paths) > 1:
            raise RaylintError("`-` cannot be combined with other paths")
        self._stdin_path = os.path.abspath(args.stdin_filename or "-")
        return FileStore({self._stdin_path: sys.stdin.buffer.read()})

    def _say(self, message: str) -> None:
        if not self._args.quiet:
            print(printable(message), file=sys.stderr)

    def _fail(self, path: str, message: str) -> None:
        _error(f"{shown_path(path)}: {message}")
        self._has_failed = True

    def _report_internal_errors(self, errors: dict[str, str]) -> None:
        for path, problem in errors.items():
            self._fail(path, f"not checked, because of a bug in raylint: {problem}")

    def _show_jobs(self, checker: Checker, files: list[str]) -> bool:
        from raylint.output import jobs

        found, errors = checker.jobs(files)
        sys.stdout.write(jobs.render_json(found) if self._format == "json" else jobs.render(found))
        self._report_internal_errors(errors)
        self._say(f"Found {len(found)} job{'' if len(found) == 1 else 's'}.")
        return False

    def _diff(self, checker: Checker, files: list[str]) -> bool:
        from raylint.engine.repair import repair
        from raylint.output import diff

        changes, outcome, _ = repair(checker, files)
        for path, change in changes.items():
            sys.stdout.buffer.write(diff.render(path, change.before, change.after))
        sys.stdout.flush()
        self._report_internal_errors(outcome.internal_errors)
        self._say(f"Would fix {_findings(sum(change.fixes for change in changes.values()))}.")
        return bool(changes)

    def _fix(self, checker: Checker, files: list[str]) -> bool:
        from raylint.engine.repair import repair
        from raylint.source.writing import replace_file

        changes, outcome, fixed = repair(checker, files)
        if self._stdin_path is not None:
            sys.stdout.buffer.write(fixed.store.read(self._stdin_path))
            return self._report(fixed, outcome, sys.stderr)
        written = {}
        for path, change in changes.items():
            try:
                replace_file(path, change.before, change.after)
                written[path] = change
            except OSError as error:
                self._fail(path, f"not fixed, and left as it was: {error.strerror}")
        if len(written) < len(changes):
            fixed = Checker(checker.options)
            outcome = fixed.check(files)
        if written:
            self._say(f"Fixed {_findings(sum(change.fixes for change in written.values()))}.")
        return self._report(fixed, outcome, sys.stdout)

    def _report(self, checker: Checker, outcome: Outcome, stream: TextIO) -> bool:
        stream.write(self._rendered(checker, outcome.findings))
        stream.flush()
        self._report_internal_errors(outcome.internal_errors)
        for notice in outcome.notices:
            self._say(f"note: {notice}")
        grades = [each.fix.applicability for each in outcome.findings if each.fix is not None]
        self._say(
            f"Found {_findings(len(outcome.findings))}."
            if outcome.findings
            else "All checks passed."
        )
        if grades:
            self._say(
                f"{grades.count('safe')} fixable with --fix, "
                f"{grades.count('unsafe')} more with --unsafe-fixes."
            )
        return bool(outcome.findings)

    def _rendered(self, checker: Checker, findings: list[Finding]) -> str:
        from raylint.output import concise, full, json

        if self._format == "full":
            return full.render(findings, checker.document)
        return json.render(findings) if self._format == "json" else concise.render(findings)


def _findings(count: int) -> str:
    return f"{count} finding{'' if count == 1 else 's'}"
