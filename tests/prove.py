"""Runs the CPU proofs on real Ray, and records those that pass. See tests/proofs/README.md."""

import argparse
import signal
import sys
import time
from contextlib import closing

from proofs.harness.cases import Case, in_running_order, proved_rules
from proofs.harness.environments import ENVIRONMENTS
from proofs.harness.isolation import CannotIsolate
from proofs.harness.linting import Linted, lint
from proofs.harness.proving import prove, runner_for
from proofs.harness.publishing import generated_files
from proofs.harness.records import entry_for, record, recorded_as
from proofs.harness.sandbox import Sandboxes


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("rules", nargs="*", metavar="RULE", help="codes or prefixes (default: every rule)")
    add("-k", default="", metavar="TEXT", help="only the cases with this in their names")
    add("--on", choices=[each.name for each in ENVIRONMENTS], help="only on this Ray")
    add("--stale", action="store_true", help="only what is unrecorded, or has changed since")
    add("--lint-only", action="store_true", help="start no Ray; print each repaired script")
    add("--publish", action="store_true", help="run nothing; generate the docs from the records")
    return parser.parse_args()


def chosen_cases(args: argparse.Namespace) -> list[Case]:
    prefixes = tuple(rule.upper() for rule in args.rules) or ("RAY",)
    cases = [
        case
        for case in in_running_order(rule for rule in proved_rules() if rule.startswith(prefixes))
        if args.k in case.name
        and args.on in (None, case.environment.name)
        and (args.lint_only or not case.proof.gpus)
    ]
    if not cases:
        sys.exit("no proof matches")
    return cases


def run_on_ray(ready: list[tuple[Case, Linted]]) -> int:
    """Returns how many failed."""
    failures = 0
    with closing(Sandboxes()) as sandboxes:
        for case, linted in ready:
            started = time.monotonic()
            try:
                seen = prove(case, linted, runner_for(case, sandboxes))
            except AssertionError as error:
                failures += 1
                record(case, None)
                print(f"FAILED  {case}: {error}\n", flush=True)
            else:
                record(case, {**entry_for(case, linted), "seen": seen})
                print(f"passed  {case} ({time.monotonic() - started:.0f} s)", flush=True)
    return failures


def main() -> int:
    args = parse_arguments()
    if args.publish:
        for path, text in generated_files().items():
            path.write_text(text)
        return 0
    failures, ready = 0, []
    for case in chosen_cases(args):
        try:
            linted = lint(case)
        except AssertionError as error:
            failures += 1
            print(f"FAILED  {case}: {error}\n", flush=True)
            continue
        if args.lint_only:
            print(f"linted  {case}", *linted.repaired.values(), sep="\n")
        elif not (args.stale and recorded_as(case) == entry_for(case, linted)):
            ready.append((case, linted))
    failures += run_on_ray(ready)
    print(f"{len(ready)} run on Ray, {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it cleans up.
    try:
        sys.exit(main())
    except CannotIsolate as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("interrupted")
