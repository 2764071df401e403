"""Turns the records into `docs/proofs.md`, and into the text that `--explain` shows."""

import json
import textwrap
from collections.abc import Callable, Iterable
from pathlib import Path

from proofs.harness.cases import Case, cases_of, proved_rules
from proofs.harness.environments import ENVIRONMENTS, REPOSITORY
from proofs.harness.model import Fix
from proofs.harness.records import recorded
from raylint.rules.catalog import catalog

PAGE = REPOSITORY / "docs" / "proofs.md"
SUMMARIES = REPOSITORY / "src" / "raylint" / "rules" / "proof_record.json"
INTRODUCTION = Path(__file__).with_name("introduction.md")


def generated_files() -> dict[Path, str]:
    rules = {rule: cases_of(rule) for rule in proved_rules()}
    summaries = {rule: _summary(cases) for rule, cases in rules.items()}
    sections = [
        f"### {rule} {catalog()[rule].name}\n\n{summaries[rule]}\n\n{_links(cases)}\n"
        for rule, cases in rules.items()
    ]
    page = [INTRODUCTION.read_text(), "## The record\n", _overview(rules), *sections]
    return {PAGE: "\n".join(page), SUMMARIES: json.dumps(summaries, indent=2) + "\n"}


def _overview(rules: dict[str, list[Case]]) -> str:
    every = [case for cases in rules.values() for case in cases]
    on_cpu, on_gpu = _tiers(every)
    lines = [
        f"{len(rules)} rules have proofs. {len(_passed(on_cpu))} of {len(on_cpu)} CPU cases (one "
        f"script on one Ray) have passed, and {len(_passed(on_gpu))} of {len(on_gpu)} GPU cases.",
        "",
        "| Rule | Passed on Ray | How | On a GPU |",
        "|---|---|---|---|",
    ]
    for rule, cases in rules.items():
        on_cpu, on_gpu = _tiers(cases)
        passed = _passed(on_cpu)
        ways = _unique("stand-in" if case.proof.stand_in else "for real" for case in passed)
        if _passed(on_gpu):
            gpu = f"{len(_passed(on_gpu))} of {len(on_gpu)} cases passed"
        else:
            gpu = "not yet run" if on_gpu or _fakes_a_gpu(on_cpu) else "not needed"
        link = f"[{rule}](#{rule.lower()}-{catalog()[rule].name})"
        lines.append(
            f"| {link} | {_releases(passed) or 'not yet run'} | {', '.join(ways)} | {gpu} |"
        )
    return "\n".join(lines) + "\n"


def _summary(cases: list[Case]) -> str:
    items = []
    for symptom, alike in _grouped(cases, lambda case: case.proof.symptom.description).items():
        repairs = " or ".join(_unique(map(_repair, alike)))
        sentences = [f"{symptom.rstrip('.')}; repaired by {repairs}."]
        sentences += [f"{how} Ray {_rays(same)}." for how, same in _grouped(alike, _how).items()]
        items.append(_list_item(" ".join(sentences)))
    for fakes in _unique(case.proof.stand_in.fakes for case in cases if case.proof.stand_in):
        items.append(_list_item(f"The stand-in fakes {fakes.rstrip('.')}."))
    on_cpu, on_gpu = _tiers(cases)
    if not on_gpu and _fakes_a_gpu(on_cpu):
        items.append("- It has not yet run on a GPU.")
    return "\n".join(items)


def _fakes_a_gpu(cases: list[Case]) -> bool:
    return any(case.proof.stand_in and case.proof.stand_in.replaces_gpu for case in cases)


def _how(case: Case) -> str:
    proof = case.proof
    if proof.gpus:
        gpus = "1 GPU" if proof.gpus == 1 else f"{proof.gpus} GPUs"
        if not (entry := recorded(case)):
            return f"Not yet run on a GPU (needs {gpus}):"
        host = "{device}, driver {driver}, torch {torch}, NCCL {nccl}".format(**entry["host"])
        return f"Ran on {gpus} ({host}):"
    if not recorded(case):
        return "Not yet run:"
    how = "Ran as a CPU stand-in" if proof.stand_in else "Ran for real on the CPU"
    if proof.attempts > 1:
        how += f", as a race that shows in one of up to {proof.attempts} runs"
    return f"{how}, on {len(proof.nodes)} nodes:" if len(proof.nodes) > 1 else f"{how}:"


def _repair(case: Case) -> str:
    proof = case.proof
    text = f"`raylint {proof.repair.value}`" if isinstance(proof.repair, Fix) else "the remedy"
    if proof.repaired_on:
        text += f", run on Ray {proof.repaired_on.label}"
    if proof.baseline:
        text += f", to give the results that the original gives on Ray {proof.baseline.on.label}"
    return text


def _rays(cases: list[Case]) -> str:
    """A variable can change what Ray does, so it is named with the release."""
    groups = _grouped(cases, lambda case: " ".join(map("=".join, case.proof.variables.items())))
    return "; ".join(
        _releases(alike) + (f" with `{variables}`" if variables else "")
        for variables, alike in groups.items()
    )


def _releases(cases: list[Case]) -> str:
    used = {case.environment for case in cases}
    return ", ".join(environment.label for environment in ENVIRONMENTS if environment in used)


def _links(cases: list[Case]) -> str:
    folder = f"../{cases[0].folder.relative_to(REPOSITORY).as_posix()}"
    names = _unique(["proof.py", *(case.proof.script for case in cases)])
    return "Source: " + ", ".join(f"[{name}]({folder}/{name})" for name in names)


def _list_item(text: str) -> str:
    return textwrap.fill(
        text,
        100,
        initial_indent="- ",
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def _tiers(cases: list[Case]) -> tuple[list[Case], list[Case]]:
    return [c for c in cases if not c.proof.gpus], [c for c in cases if c.proof.gpus]


def _passed(cases: list[Case]) -> list[Case]:
    return [case for case in cases if recorded(case)]


def _unique(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))


def _grouped(cases: list[Case], key: Callable[[Case], str]) -> dict[str, list[Case]]:
    groups: dict[str, list[Case]] = {}
    for case in cases:
        groups.setdefault(key(case), []).append(case)
    return groups
