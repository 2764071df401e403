"""The half of a proof that needs no Ray: the real command flags the script and repairs it."""

import contextlib
import io
import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from proofs.harness.cases import Case
from proofs.harness.environments import Environment
from proofs.harness.model import Fix
from proofs.harness.symptoms import Error
from raylint import cli
from raylint.knowledge.versions import uses_v2
from raylint.project.settings import parse_ray_version

Program = dict[str, str]
"""The text of each file, by its relative path."""

ENTRY = "main.py"


@dataclass(frozen=True)
class Linted:
    flagged: Program
    repaired: Program
    messages: tuple[str, ...] = ()


def read_program(path: Path) -> Program:
    if path.is_file():
        return {ENTRY: path.read_text()}
    return {
        file.relative_to(path).as_posix(): file.read_text()
        for file in sorted(path.rglob("*"))
        if file.is_file() and "__pycache__" not in file.parts
    }


def write_program(program: Program, folder: Path) -> None:
    for name, text in program.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def lint(case: Case) -> Linted:
    proof = case.proof
    flagged = read_program(case.folder / proof.script)
    error = proof.symptom
    for text in filter(None, (*error.texts, error.because) if isinstance(error, Error) else ()):
        # A traceback would quote it, whatever had gone wrong.
        assert not any(text in each for each in flagged.values()), f"the script itself says {text}"
    found, _ = _raylint(case, flagged, case.environment)
    messages = [message for code, message in found if code == case.rule]
    assert messages, f"raylint does not report {case.rule} in {proof.script}"
    if isinstance(proof.repair, Fix):
        left, repaired = _raylint(case, flagged, case.environment, *proof.repair.value.split())
    else:
        remedy = read_program(case.folder / proof.repair)
        left, repaired = _raylint(case, remedy, proof.repaired_on or case.environment)
    assert not left, f"raylint still reports {left} once {proof.script} is repaired"
    return Linted(flagged, repaired, tuple(messages))


def _raylint(
    case: Case, program: Program, target: Environment, *options: str
) -> tuple[list[tuple[str, str]], Program]:
    """The codes and messages that are reported, and the files as the command leaves them."""
    command = ["--isolated", "--no-cache", "--jobs=1", *options]
    command += ["--output-format=json", "--select", ",".join([case.rule, *case.proof.also_select])]
    if not case.proof.pinned or target.is_v2 != uses_v2(parse_ray_version(target.ray), None):
        command += ["--train-api", "v2" if target.is_v2 else "v1"]
    if not case.proof.pinned:
        command += ["--ray-version", target.ray]
    with tempfile.TemporaryDirectory() as folder:
        write_program(program, Path(folder))
        findings = json.loads(_output_of(command, folder))
        return [(each["code"], each["message"]) for each in findings], read_program(Path(folder))


def _output_of(arguments: list[str], folder: str) -> str:
    """In this process, since starting one costs ten times what linting a proof does."""
    output, errors, origin = io.StringIO(), io.StringIO(), os.getcwd()
    os.chdir(folder)
    try:
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(errors):
            status = cli.main(arguments)
    finally:
        os.chdir(origin)
    assert status != cli.ERROR, errors.getvalue()
    return output.getvalue()
