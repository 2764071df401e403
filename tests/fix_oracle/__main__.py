import os
import runpy
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import torch

import raylint
from fix_oracle.programs import Generator
from fix_oracle.stand_ins import WORKERS, World


class Behaviour(NamedTuple):
    shown: list
    reports: list
    error: str | None


def behaviour(folder, rank, is_lenient):
    """Of the job and then of any other script, which share a temp folder that starts empty."""
    world, error = World(rank, is_lenient), None
    with tempfile.TemporaryDirectory() as scratch, world.installed():
        torch.manual_seed(0)
        sys.path.insert(0, str(folder))
        try:
            with mock.patch("tempfile.tempdir", scratch), mock.patch("builtins.print", world.show):
                for script in sorted({*folder.glob("*.py")} - {folder / "helpers.py"}):
                    runpy.run_path(str(script), run_name="__main__")
        except Exception as problem:
            error = f"{type(problem).__name__}: {problem}"
        finally:
            sys.path.remove(str(folder))
    return Behaviour(world.shown, world.reports, error)


def on_every_rank(folder, is_lenient):
    ranks = 1 if "num_workers=1" in (folder / "job.py").read_text() else WORKERS
    return [behaviour(folder, rank, is_lenient) for rank in range(ranks)]


def harms(meant, before, folder, fixed_codes, remaining):
    """`meant` is the old program in a lenient world, and `before` in a strict one."""
    lenient, strict = (on_every_rank(folder, is_lenient) for is_lenient in (True, False))
    for rank, (old, new) in enumerate(zip(meant, lenient, strict=True)):
        if new.error and not old.error:
            yield f"rank {rank} now raises {new.error}"
        elif old.shown != new.shown and not old.error:
            yield f"rank {rank} computes other numbers"
    if meant[0].reports != lenient[0].reports and not meant[0].error:
        yield "rank 0 reports other numbers or files"
    if "RAY301" in fixed_codes and len({len(each.reports) for each in lenient}) > 1:
        yield "the ranks still disagree"
    for old, lax, new in zip(before, meant, strict, strict=True):
        cured = {*fixed_codes} - {each.code for each in remaining}
        if new.error and not lax.error and (not old.error or any(c in new.error for c in cured)):
            yield f"it raises {new.error}"


def judge(seed, folder, tally):
    folder.mkdir()
    for name, text in {"pyproject.toml": "", **Generator(seed).files()}.items():
        (folder / name).write_text(text)
    meant, before = (on_every_rank(folder, is_lenient) for is_lenient in (True, False))
    findings = raylint.check(folder, ray_version="2.61")
    promised = [each.code for each in findings if each.fix and each.fix.applicability == "safe"]
    result = raylint.fix(folder, ray_version="2.61")
    tally.update(("found", each.code) for each in findings)
    tally.update(("fixed", code) for code in promised)
    if sum(result.fixed.values()) != len(promised):
        yield f"{len(promised)} fixes were promised, and {sum(result.fixed.values())} made"
    if result.fixed:
        tally["programs changed"] += 1
        yield from harms(meant, before, folder, promised, result.findings)


def main(count, first=0):
    sys.dont_write_bytecode = True
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    tally, harmed = Counter(), 0
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for seed in range(first, first + count):
            if found := list(judge(seed, Path(scratch, str(seed)), tally)):
                harmed += 1
                print(f"seed {seed}: {found[0]}")
        os.chdir(os.pardir)
    for code in sorted(key[1] for key in tally if key[0] == "found"):
        print(f"{code}: {tally['fixed', code]} of {tally['found', code]} fixed")
    print(f"{harmed} harmed, of {tally['programs changed']} changed, of {count} programs")
    return 1 if harmed else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
