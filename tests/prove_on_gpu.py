"""Runs the GPU proofs that this host has GPUs for, and writes one results file."""

import argparse
import signal
import sys
import time
from collections import Counter
from pathlib import Path

from proofs.harness.cases import Case, gpu_cases
from proofs.harness.gpu_results import BadResults, ResultsFile, record_results
from proofs.harness.gpu_tier import (
    LIMIT_S,
    Result,
    UnfitHost,
    host_facts,
    lanes_for_this_host,
    rehearsed,
    run_cases,
)
from proofs.harness.isolation import CannotIsolate, isolation


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("rules", nargs="*", metavar="RULE", help="codes or prefixes (default: every rule)")
    add("-k", default="", metavar="TEXT", help="only the cases with this in their names")
    add("--results", type=Path, default="gpu-results.json", metavar="FILE", help="(%(default)s)")
    add("--seconds", type=positive, default=LIMIT_S, help="the time limit (%(default)s)")
    add("--lanes", type=positive, default=lanes_for_this_host(), help="cases at once (%(default)s)")
    add("--rehearse", action="store_true", help="with a stand-in for CUDA; cannot be recorded")
    add("--record", type=Path, metavar="FILE", help="in a checkout: run nothing, record this file")
    return parser.parse_args()


def show(name: object, verdict: str, reason: str, seconds: int = 0) -> None:
    line = f"{verdict:<10} {name}" + (f" ({seconds} s)" if seconds else "")
    print(f"{line}: {reason}\n" if reason else f"{line}\n", end="", flush=True)


def tally(verdicts: Counter[str]) -> str:
    return ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())


def run(args: argparse.Namespace) -> bool:
    started = time.monotonic()
    prefixes = tuple(rule.upper() for rule in args.rules) or ("RAY",)
    cases = [each for each in gpu_cases() if each.rule.startswith(prefixes) and args.k in each.name]
    if not cases:
        sys.exit("no GPU case matches")
    print(f"Ray will run {isolation()}", flush=True)
    host = host_facts(min(120, args.seconds))
    gpus = len(host["devices"])
    if args.rehearse:
        cases, gpus = [*map(rehearsed, cases)], max(case.proof.gpus for case in cases)
        print(f"REHEARSAL on torch {host['torch']}, with a stand-in for CUDA", flush=True)
    elif gpus:
        print(f"torch {host['torch']} on {', '.join(host['devices'])}", flush=True)
    else:
        raise UnfitHost(f"torch {host['torch']} finds no GPU; --rehearse runs without one")
    try:
        file = ResultsFile(args.results, cases, host, args.rehearse)
    except OSError as error:
        sys.exit(f"cannot write {args.results}: {error.strerror}")

    def tell(case: Case, result: Result) -> None:
        file.add(case, result)
        show(case, result.verdict, result.reason, result.seconds)

    run_cases(cases, gpus, args.lanes, started + args.seconds, tell)
    verdicts = Counter(result.verdict for result in file.results.values())
    kind = "rehearsal" if args.rehearse else "on a GPU"
    print(f"{kind}: {tally(verdicts)} in {time.monotonic() - started:.0f} s; wrote {args.results}")
    return verdicts.keys() - {"skipped"} == {"passed"}


def record(path: Path) -> bool:
    fates: Counter[str] = Counter()
    for name, fate, reason in record_results(path):
        fates[fate] += 1
        show(name, fate, reason)
    print(tally(fates) + ("; build the kit again for the stale ones" if "stale" in fates else ""))
    return fates.keys() - {"skipped"} == {"recorded"}


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it cleans up.
    arguments = parse_arguments()
    try:
        sys.exit(not (record(arguments.record) if arguments.record else run(arguments)))
    except (BadResults, CannotIsolate, UnfitHost) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("interrupted")
