"""The file that a run of the GPU cases leaves, and how a checkout records it."""

import json
import threading
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from proofs.harness.cases import Case, gpu_cases
from proofs.harness.gpu_tier import Result
from proofs.harness.linting import lint
from proofs.harness.records import OBSERVATIONS, entry_for, record

FORMAT = "raylint GPU results 1"
HOST_FACTS = ("driver", "cuda", "nccl", "torch", "python")
VERDICTS = ("passed", "failed", "skipped", "unfinished")


class BadResults(Exception):
    pass


class ResultsFile:
    """Rewritten after each case, so that a run that is killed keeps what it had."""

    def __init__(self, path: Path, cases: list[Case], host: dict[str, Any], rehearsal: bool):
        self._path, self._lock = path, threading.Lock()
        self._head = {"format": FORMAT, "rehearsal": rehearsal, "host": host}
        self.results = {str(case): Result("unfinished", "the run was stopped") for case in cases}
        self._write()

    def add(self, case: Case, result: Result) -> None:
        with self._lock:
            self.results[str(case)] = result
            self._write()

    def _write(self) -> None:
        cases = {name: asdict(result) for name, result in self.results.items()}
        draft = self._path.with_name(f"{self._path.name}.part")
        draft.write_text(json.dumps({**self._head, "cases": cases}, indent=2) + "\n")
        draft.replace(self._path)


def record_results(path: Path) -> Iterator[tuple[str, str, str]]:
    """Records each case that passed as it is today. Yields each case, its fate, and the reason."""
    host, results = _read(path)
    known = {str(case): case for case in gpu_cases()}
    for name, result in results.items():
        case = known.get(name)
        if case is None:
            yield name, "stale", "this checkout has no such case"
        elif result.entry is None:
            yield name, result.verdict, result.reason
        elif changed := _changed_since(case, result.entry):
            yield name, "stale", f"changed since the kit was built: {changed}"
        elif result.verdict != "passed":
            record(case, None)
            yield name, result.verdict, result.reason
        elif len(host["devices"]) < case.proof.gpus:
            yield name, "failed", f"it needs {case.proof.gpus} GPUs, which that host did not have"
        else:
            facts = {"device": " and ".join(dict.fromkeys(host["devices"][: case.proof.gpus]))}
            facts |= {fact: host[fact] for fact in HOST_FACTS}
            record(case, {**result.entry, "host": facts})
            yield name, "recorded", ""


def _changed_since(case: Case, entry: dict[str, Any]) -> str:
    try:
        today = entry_for(case, lint(case))
    except AssertionError as error:
        return str(error)
    keys = sorted({*today, *entry} - {*OBSERVATIONS})
    return ", ".join(key for key in keys if today.get(key) != entry.get(key))


def _read(path: Path) -> tuple[dict[str, Any], dict[str, Result]]:
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise BadResults(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise BadResults(f"{path} is not a results file, or was cut short: {error}") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise BadResults(f'{path} is not a results file of this kit: its format is not "{FORMAT}"')
    if content.get("rehearsal"):
        raise BadResults(f"{path} is from a rehearsal, which is never recorded as a GPU run")
    host, cases = content.get("host"), content.get("cases")
    if lacking := _lacking_facts(host if isinstance(host, dict) else {}):
        raise BadResults(f"{path} does not show a GPU host: it lacks {', '.join(lacking)}")
    if not isinstance(cases, dict) or not cases:
        raise BadResults(f"{path} is damaged: it has no cases")
    for name, fields in cases.items():
        if not _is_result(fields):
            raise BadResults(f"{path} is damaged: the result of {name} is not as the kit writes it")
    return host, {name: Result(**fields) for name, fields in cases.items()}


def _lacking_facts(host: dict[str, Any]) -> list[str]:
    devices = host.get("devices")
    has_devices = isinstance(devices, list) and devices and all(map(_is_text, devices))
    return ([] if has_devices else ["devices"]) + [
        f for f in HOST_FACTS if not _is_text(host.get(f))
    ]


def _is_text(value: object) -> bool:
    return isinstance(value, str) and value != ""


def _is_result(fields: object) -> bool:
    if not isinstance(fields, dict) or fields.keys() != asdict(Result("")).keys():
        return False
    entry = fields["entry"]
    if fields["verdict"] == "passed":
        return isinstance(entry, dict) and isinstance(entry.get("seen"), dict)
    return fields["verdict"] in VERDICTS and isinstance(entry, dict | None)
