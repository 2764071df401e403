"""The command line's options."""

from __future__ import annotations

import argparse
import os
import re
from collections.abc import Sequence
from itertools import combinations

from raylint.engine.pool import usable_cpus
from raylint.errors import RaylintError, did_you_mean
from raylint.knowledge.versions import Version
from raylint.project.settings import Options, parse_ray_version
from raylint.version import __version__

_CI_FORMATS = ("sarif", "github", "gitlab", "junit")
FORMATS = ("concise", "full", "json", *_CI_FORMATS)

_TEXT_OR_JSON_MODES = {"--statistics", "--explain", "--list-rules", "--show-jobs"}
_MODES_WITHOUT_OUTPUT = {"--add-noqa", "--write-baseline", "--server"}
_MODES = ("--fix", "--diff", *sorted(_MODES_WITHOUT_OUTPUT), *sorted(_TEXT_OR_JSON_MODES))
_COMPATIBLE_MODES = {("--fix", "--diff"), ("--fix", "--statistics")}


def ray_version(text: str) -> Version:
    try:
        return parse_ray_version(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _job_count(text: str) -> int:
    if text == "auto":
        return usable_cpus()
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f'must be "auto" or a number from 1, not "{text}"')
    return int(text)


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    parser = build_parser()
    # argparse cannot mix options with paths and also honour `--`.
    cut = argv.index("--") if "--" in argv else len(argv)
    args, unknown = parser.parse_known_intermixed_args(argv[:cut])
    if flag := next((word.partition("=")[0] for word in unknown if word.startswith("-")), None):
        flags = re.findall(r"--[\w-]+", parser.format_help())
        raise RaylintError(f"unknown option `{flag}`{did_you_mean(flag, flags)}")
    args.paths = [*args.paths, *unknown, *argv[cut + 1 :]]
    if args.paths[:1] == ["check"] and not os.path.exists("check"):
        raise RaylintError("raylint has no subcommands; leave out `check`")
    _refuse_conflicts(args)
    return args


def _refuse_conflicts(args: argparse.Namespace) -> None:
    given = [
        flag for flag in _MODES if getattr(args, flag[2:].replace("-", "_")) not in (None, False)
    ]
    for pair in combinations(given, 2):
        if pair not in _COMPATIBLE_MODES:
            raise RaylintError(f"{pair[0]} cannot be combined with {pair[1]}")
    if args.output_format in _CI_FORMATS and (modes := set(given) & _TEXT_OR_JSON_MODES):
        raise RaylintError(f"{modes.pop()} has no {args.output_format} format; use json")
    if args.server and args.paths:
        raise RaylintError("--server takes no paths; the editor says which files are open")
    if args.output_file is not None and (modes := set(given) & _MODES_WITHOUT_OUTPUT):
        raise RaylintError(f"{modes.pop()} cannot be combined with --output-file")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="raylint",
        usage="raylint [OPTIONS] [PATH ...]",
        description="Finds the hangs, crashes and silently wrong runs in Ray Train code.",
        epilog="Exit status: 0 clean, 1 findings remain or --diff has a patch, 2 an error.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files, folders, or - (default: .)"
    )
    parser.add_argument("--version", action="version", version=f"raylint {__version__}")
    parser.add_argument("--server", action="store_true", help="run as an editor's language server")
    # Some editors add this to the command of every language server.
    parser.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)

    add = parser.add_argument_group("fixing").add_argument
    add("--fix", action="store_true", help="apply the safe fixes, and report what remains")
    add(
        "--unsafe-fixes",
        action=argparse.BooleanOptionalAction,
        help="include fixes that change results",
    )
    add("--diff", action="store_true", help="print the fixes as a patch, and write nothing")
    add("--add-noqa", action="store_true", help="silence each finding with a `# noqa` comment")

    add = parser.add_argument_group("rules").add_argument
    for flag, meaning in (
        ("--select", "use only these codes, prefixes or names; ALL for every rule"),
        ("--extend-select", "use these as well"),
        ("--ignore", "leave these out"),
    ):
        add(flag, type=_listed, action="extend", metavar="RULES", help=meaning)
    add("--ray-version", type=ray_version, metavar="X.Y[.Z]", help="the Ray to check against")
    add("--train-api", choices=("v1", "v2"), help="the Train API to check against")

    add = parser.add_argument_group("output").add_argument
    add(
        "--output-format",
        choices=FORMATS,
        metavar="FORMAT",
        help=f"{', '.join(FORMATS)} (default: full on a terminal, else concise)",
    )
    add("-o", "--output-file", metavar="FILE", help="write to this file, not to standard output")
    add(
        "--color",
        choices=("auto", "always", "never"),
        default="auto",
        metavar="WHEN",
        help="auto, always or never (default: auto, which honours NO_COLOR)",
    )
    add("--statistics", action="store_true", help="show how many findings each rule has")
    add("--explain", metavar="RULE", help="show a rule's page")
    add("--list-rules", action="store_true", help="show the table of rules")
    add("--show-jobs", action="store_true", help="show what was understood of each job")
    add("--exit-zero", action="store_true", help="exit with 0 even if there are findings")
    add("-q", "--quiet", action="store_true", help="print the findings and errors only")

    add = parser.add_argument_group("baselines").add_argument
    add("--baseline", metavar="FILE", help="report only the findings that this file does not hold")
    add(
        "--no-baseline",
        dest="baseline",
        action="store_const",
        const="",
        help="disregard the baseline setting",
    )
    add("--write-baseline", metavar="FILE", help="record the present findings in this file")

    add = parser.add_argument_group("files").add_argument
    for flag, meaning in (
        ("--exclude", "skip these, in place of the defaults and the setting"),
        ("--extend-exclude", "skip these as well"),
    ):
        add(flag, type=_listed, action="extend", metavar="PATTERNS", help=meaning)
    add("--force-exclude", action="store_true", help="skip excluded files even when they are named")
    add("--stdin-filename", metavar="PATH", help="the file that standard input stands for")

    group = parser.add_argument_group("settings and speed")
    add = group.add_mutually_exclusive_group().add_argument
    add("--config", metavar="FILE", help="read the settings from this TOML file")
    add("--isolated", action="store_true", help="read no settings")
    add = group.add_argument
    add("-n", "--no-cache", action="store_true", help="neither read nor write the cache")
    add("--cache-dir", metavar="FOLDER", help="default: .raylint_cache in the project")
    add(
        "-j",
        "--jobs",
        type=_job_count,
        default="auto",
        metavar="N",
        help="processes (default: auto)",
    )
    return parser


def options_from(args: argparse.Namespace) -> Options:
    return Options(
        select=None if args.select is None else tuple(args.select),
        extend_select=tuple(args.extend_select or ()),
        ignore=tuple(args.ignore or ()),
        exclude=None if args.exclude is None else tuple(args.exclude),
        extend_exclude=tuple(args.extend_exclude or ()),
        force_exclude=args.force_exclude,
        ray_version=args.ray_version,
        train_api=args.train_api,
        unsafe_fixes=args.unsafe_fixes,
        baseline=args.baseline,
        config=args.config,
        isolated=args.isolated,
        use_cache=not args.no_cache,
        cache_dir=args.cache_dir,
        jobs=args.jobs,
    )
