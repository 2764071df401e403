"""The `raylint` command. Each mode and format is imported when it is asked for, to start fast."""

from __future__ import annotations

import argparse
import gc
import io
import os
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TextIO

from raylint.arguments import options_from, parse_arguments
from raylint.engine.baseline import Baselined, Baselines, write_baseline
from raylint.engine.checker import Checker, Outcome
from raylint.engine.promises import promised
from raylint.engine.selection import validate
from raylint.errors import RaylintError
from raylint.output.progress import ProgressLine
from raylint.output.summary import notes_on_gaps, notes_on_withheld_fixes, summary
from raylint.output.terminal import BOLD, RED, Terminal, terminal_of
from raylint.output.text import counted, location, printable, shown_path
from raylint.project.files import FileStore

CLEAN, FINDINGS, ERROR = 0, 1, 2
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def run() -> None:
    """The entry point of the process."""
    if "--server" not in sys.argv:
        gc.disable()  # `source/stack.py` collects between entries.
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    if sys.stdout is None:
        _error("standard output is closed")
        sys.exit(ERROR)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = main(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except OSError as error:
        # Python flushes standard output again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = _PIPE_CLOSED if isinstance(error, BrokenPipeError) else ERROR
        if status == ERROR:
            _error(str(error))
    except Exception:
        import traceback

        # Python's own exit status would be 1, which says that there are findings.
        traceback.print_exc()
        _error("this is a bug in raylint")
        status = ERROR
    gc.freeze()  # Spares the search for cycles among syntax trees that Python makes as it exits.
    sys.exit(status)


def main(argv: Sequence[str]) -> int:
    try:
        args = parse_arguments(argv)
        return _serve(args) if args.server else _Command(args).run()
    except RaylintError as error:
        _error(str(error).removeprefix(os.path.join(os.getcwd(), "")))
        return ERROR


def _serve(args: argparse.Namespace) -> int:
    validate(options := options_from(args))
    try:
        from raylint.server.protocol import serve
    except ImportError as error:
        if (error.name or "").partition(".")[0] not in ("pygls", "lsprotocol"):
            raise
        raise RaylintError(
            "--server needs pygls 2 or later, which comes with raylint[server]; "
            "run `pip install '.[server]'` in a checkout, or `pip install 'pygls>=2'`"
        ) from None
    return 0 if serve(options) else 1  # As the protocol has it.


def _error(message: str) -> None:
    label = terminal_of(sys.stderr).paint("error:", BOLD, RED)
    print(f"raylint: {label} {printable(message)}", file=sys.stderr)


class _Command:
    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args
        self._out: TextIO = sys.stdout
        self._terminal = terminal_of(sys.stdout, args.color)
        if args.output_file is not None:
            self._out = io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace")
            self._terminal = Terminal(has_colour=args.color == "always")
        self._format = args.output_format or ("full" if self._out.isatty() else "concise")
        self._stdin_path: str | None = None
        self._has_failed = False

    def run(self) -> int:
        if (path := self._args.output_file) is None:
            return self._run()
        from raylint.output.file import refuse_source, write_report

        refuse_source(path)
        status = self._run()
        self._out.seek(0)
        write_report(path, self._out.buffer.read())
        return status

    def _run(self) -> int:
        args = self._args
        if args.explain is not None or args.list_rules:
            self._out.write(self._about_rules())
            return CLEAN
        progress = ProgressLine(sys.stderr)
        shows_progress = sys.stderr.isatty() and not args.quiet
        checker = Checker(
            options_from(args),
            self._store(),
            progress.update if shows_progress else None,
            wants_fixes=args.write_baseline is None and not args.add_noqa,
        )
        files = checker.named_files([self._stdin_path] if self._stdin_path else args.paths or ["."])
        try:
            has_findings = self._in_its_mode(checker, files)
        finally:
            progress.clear()
        if self._has_failed:
            return ERROR
        return FINDINGS if has_findings and not args.exit_zero else CLEAN

    def _in_its_mode(self, checker: Checker, files: list[str]) -> bool:
        args = self._args
        if args.show_jobs:
            self._show_jobs(checker, files)
            return False
        if args.write_baseline is not None:
            self._write_baseline(checker, files)
            return False
        if args.add_noqa:
            self._add_noqa(checker, files)
            return False
        if args.diff:
            return self._diff(checker, files)
        return self._fix(checker, files) if args.fix else self._check(checker, files)

    def _store(self) -> FileStore:
        args = self._args
        if "-" not in args.paths and (args.stdin_filename is None or args.paths):
            return FileStore()
        if len(args.paths) > 1:
            raise RaylintError("`-` cannot be combined with other paths")
        if args.add_noqa:
            raise RaylintError("--add-noqa writes files, so it cannot read standard input")
        self._stdin_path = os.path.abspath(args.stdin_filename or "-")
        if sys.stdin is None:
            raise RaylintError("standard input is closed; pipe a file in, or name one")
        try:
            return FileStore({self._stdin_path: sys.stdin.buffer.read()})
        except OSError as error:
            raise RaylintError(f"cannot read standard input: {error.strerror}") from None

    def _say(self, message: str) -> None:
        if not self._args.quiet:
            lines = terminal_of(sys.stderr).wrap(printable(message), rest="  ")
            print(*lines, sep="\n", file=sys.stderr)

    def _fail(self, problems: Mapping[str, str]) -> None:
        for path, problem in problems.items():
            _error(f"{shown_path(path)}: {problem}")
            self._has_failed = True

    def _report_doubts(self, outcome: Outcome) -> None:
        self._fail(outcome.internal_errors)
        for notice in (*notes_on_gaps(outcome.gaps), *outcome.notices):
            self._say(f"note: {notice}")

    def _explain_withheld(self, outcome: Outcome) -> None:
        for note in notes_on_withheld_fixes(outcome):
            self._say(f"note: {note}")

    def _list_blockers(self, outcome: Outcome) -> None:
        count = sum(bool(each.blockers) for each in outcome.migrations)
        if count and not (self._args.fix or self._args.diff):
            self._say(f"note: --diff lists what blocks the migration of {counted(count, 'job')}")
        elif count and not self._args.quiet:
            from raylint.output.migrations import blocked

            print(*blocked(outcome.migrations, terminal_of(sys.stderr)), sep="\n", file=sys.stderr)

    def _say_what_was_migrated(self, before: Outcome, after: Outcome) -> None:
        left = {script for each in after.migrations for script in each.scripts}
        if made := [e for e in before.migrations if not e.blockers and left.isdisjoint(e.scripts)]:
            from raylint.output.migrations import what_is_left_to_do

            for line in what_is_left_to_do(made):
                self._say(line)

    def _about_rules(self) -> str:
        from raylint.output import rules
        from raylint.rules.catalog import catalog, rule_named

        rule = None if self._args.list_rules else rule_named(self._args.explain)
        if self._format == "json":
            return rules.as_json(rule or catalog().values())
        return rules.explanation(rule, self._terminal) if rule else rules.listing(self._terminal)

    def _show_jobs(self, checker: Checker, files: list[str]) -> None:
        from raylint.output import jobs

        found, outcome = checker.jobs(files)
        is_json = self._format == "json"
        text = jobs.render_json(found) if is_json else jobs.render(found, self._terminal)
        print(text, end="", file=self._out, flush=True)
        self._report_doubts(outcome)
        self._say(jobs.summary(found))

    def _write_baseline(self, checker: Checker, files: list[str]) -> None:
        outcome = checker.check(files)
        self._report_doubts(outcome)
        if not self._has_failed:
            path = self._args.write_baseline
            count = write_baseline(path, checker, outcome.places, files)
            self._say(f"{path} now holds {counted(count, 'finding')}.")

    def _add_noqa(self, checker: Checker, files: list[str]) -> None:
        from raylint.engine.noqa import noqa_changes
        from raylint.engine.repair import write_changes

        outcome, _ = Baselines().check(checker, files)
        self._report_doubts(outcome)
        changes = noqa_changes(checker, files, outcome.findings)
        failures = write_changes(changes)
        self._fail({path: f"left as it was: {why}" for path, why in failures.items()})
        written = {path: each for path, each in changes.items() if path not in failures}
        afterwards = checker.with_overlay({path: each.after for path, each in written.items()})
        for left in Baselines().check(afterwards, files)[0].findings:
            self._say(f"note: {location(left.span)}: {left.code} was not silenced: {left.message}")
        added = sum(each.fixes for each in written.values())
        self._say(f"Added {counted(added, 'noqa directive')}.")

    def _diff(self, checker: Checker, files: list[str]) -> bool:
        from raylint.engine.repair import repair
        from raylint.output import diff

        result = repair(checker, files)
        for path, (before, after, *_) in result.changes.items():
            if self._out.isatty() or self._args.color == "always":
                self._out.write(diff.render(path, before, after, self._terminal))
            else:
                self._out.buffer.write(diff.patch(path, before, after))
        self._out.flush()
        self._report_doubts(result.outcome)
        self._explain_withheld(result.before)
        self._list_blockers(result.before)
        fixes = sum(change.fixes for change in result.changes.values())
        unsafe = sum(each.fix is not None for each in result.outcome.findings)
        more = f"; --unsafe-fixes would fix {unsafe:,} more" if unsafe else ""
        where = counted(len(result.changes), "file")
        self._say(
            f"Would fix {counted(fixes, 'finding')} in {where}{more}."
            if fixes
            else f"Nothing to fix{more.replace(' more', '')}."
        )
        return bool(result.changes)

    def _fix(self, checker: Checker, files: list[str]) -> bool:
        from raylint.engine.repair import repair, write_changes

        changes, outcome, fixed, baselined, before = repair(checker, files)
        if self._stdin_path is not None:
            sys.stdout.buffer.write(fixed.store.read(self._stdin_path))
            if self._out is sys.stdout:
                self._out, self._terminal = sys.stderr, terminal_of(sys.stderr, self._args.color)
            return self._report(fixed, files, outcome, baselined)
        failures = write_changes(changes)
        self._fail(
            {path: f"not fixed, and left as it was: {why}" for path, why in failures.items()}
        )
        if written := [change.fixes for path, change in changes.items() if path not in failures]:
            self._say(
                f"Fixed {counted(sum(written), 'finding')} in {counted(len(written), 'file')}."
            )
        if failures:
            return self._check(Checker(checker.options), files)
        has_findings = self._report(fixed, files, outcome, baselined)
        self._say_what_was_migrated(before, outcome)
        return has_findings

    def _check(self, checker: Checker, files: list[str]) -> bool:
        return self._report(checker, files, *promised(checker, files))

    def _report(
        self, checker: Checker, files: list[str], outcome: Outcome, baselined: Baselined
    ) -> bool:
        print(self._rendered(checker, outcome), end="", file=self._out, flush=True)
        self._report_doubts(outcome)
        if self._args.fix and (self._format not in ("full", "json") or self._args.statistics):
            self._explain_withheld(outcome)
        self._list_blockers(outcome)
        for path, count in baselined.spent.items():
            self._say(
                f"note: {shown_path(path)} holds {counted(count, 'finding')} no longer found; "
                f"prune it with --write-baseline {shown_path(path)}"
            )
        for line in summary(outcome, len(files), baselined.held, checker.workspace):
            self._say(line)
        if outcome.findings and self._format == "full":
            self._say(f"For more about a rule, run: raylint --explain {outcome.findings[0].code}")
        return bool(outcome.findings)

    def _rendered(self, checker: Checker, outcome: Outcome) -> str:
        findings, documents, terminal = outcome.findings, cache(checker.document), self._terminal
        if self._args.statistics:
            from raylint.output import statistics

            if self._format == "json":
                return statistics.render_json(findings)
            return statistics.render(findings, terminal)
        if self._format == "concise":
            from raylint.output import concise

            return concise.render(findings, terminal)
        if self._format == "full":
            from raylint.output import full

            return full.render(findings, documents, terminal, outcome.withheld)
        if self._format == "junit":
            from raylint.output import junit

            return junit.render(findings)
        from raylint.output import github, gitlab, json, sarif

        if self._format == "json":
            return json.render(findings, outcome.withheld)
        renderers = {"sarif": sarif.render, "github": github.render, "gitlab": gitlab.render}
        return renderers[self._format](findings, documents)
