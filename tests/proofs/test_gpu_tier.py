"""What a GPU case must show, and which results a checkout records. The hosts here are made up."""

import json
import math
from contextlib import nullcontext
from dataclasses import replace

import pytest

from proofs.harness import Error, Fix, Outcome, Proof, records
from proofs.harness.cases import gpu_cases
from proofs.harness.gpu_results import BadResults, ResultsFile, record_results
from proofs.harness.gpu_tier import Result, rehearsed, run_cases, why_not
from proofs.harness.linting import Linted, lint
from proofs.harness.proving import prove
from proofs.harness.publishing import generated_files
from proofs.harness.sandbox import Setup

CASES = {str(case): case for case in gpu_cases()}
CASE = CASES["RAY301-report_on_shared_gpu-2.61-v2-1gpu"]
ON_TWO = CASES["RAY301-report_under_nccl-2.61-v2-2gpu"]
HOST = {"devices": ["Card"], "driver": "1", "cuda": "2", "nccl": "3", "torch": "4", "python": "5"}
SEEN = {"script": ["exit status 1"], "repaired": ["exit status 0"]}


@pytest.fixture(scope="module")
def linted():
    return lint(CASE)


@pytest.fixture
def written(monkeypatch):
    """Takes the place of the records, which no test may touch."""
    entries = {}
    monkeypatch.setattr(
        "proofs.harness.gpu_results.record", lambda case, entry: entries.update({str(case): entry})
    )
    return entries


@pytest.fixture
def results(tmp_path, linted, written):
    def write(case=CASE, verdict="passed", host=HOST, rehearsal=False, **changes):
        entry = {**records.entry_for(case, linted), "seen": SEEN, **changes}
        ResultsFile(tmp_path / "r.json", [case], host, rehearsal).add(
            case, Result(verdict, "", 9, entry)
        )
        return tmp_path / "r.json"

    return write


@pytest.mark.parametrize(
    ("devices", "passes"), [("cuda:0 cuda:0", True), ("cuda:0 cpu", False), ("cuda:0", False)]
)
def test_gpu_case_passes_only_with_every_worker_on_cuda(linted, devices, passes):
    def run(program, environment):
        workers = "\n".join(f"loss is on: {device}" for device in devices.split())
        if program == linted.flagged:
            return Outcome(1, "operation timed out", workers)
        return Outcome(0, "epoch: 1\ncheckpoint: ['model.pt']", workers)

    if passes:
        assert "loss is on: cuda:0 (2 times)" in prove(CASE, linted, run)["script"]
    else:
        with pytest.raises(AssertionError, match="not every worker was on CUDA"):
            prove(CASE, linted, run)


def test_gpu_case_must_say_how_it_shows_that():
    with pytest.raises(ValueError, match="needs `on_cuda=`"):
        Proof("main.py", Error("text"), Fix.SAFE, gpus=1)


def test_text_that_a_traceback_could_quote_is_refused():
    quoting = replace(CASE, proof=replace(CASE.proof, symptom=Error("loss.backward()")))
    with pytest.raises(AssertionError, match="the script itself says"):
        lint(quoting)


def test_case_sees_only_the_gpus_that_it_needs(monkeypatch):
    setup = Setup(CASE.environment, {}, has_real_gpus=True, gpus=2)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    assert setup.visible_gpus == "0,1"
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "5, 3,4")
    assert setup.visible_gpus == "5,3"


def test_case_is_skipped_for_what_the_host_lacks():
    program = {"main.py": "import os, no_such_framework.part"}
    assert why_not(CASE, Linted(program, program), 1) == "needs no_such_framework"
    assert why_not(ON_TWO, Linted(program, program), 1) == "needs 2 GPUs, found 1"


def test_no_case_starts_once_the_time_is_up(monkeypatch):
    monkeypatch.setattr("proofs.harness.gpu_tier.why_not", lambda *_: None)
    monkeypatch.setattr("proofs.harness.gpu_tier.only_ray_on_this_machine", nullcontext)
    told = []
    run_cases([CASE], 1, 2, -math.inf, lambda case, result: told.append(result))
    assert told == [Result("unfinished", "the time ran out")]


def test_pass_is_recorded_and_published_with_its_host(results, written, linted, monkeypatch):
    assert list(record_results(results())) == [(str(CASE), "recorded", "")]
    host = {"device": "Card", **{key: HOST[key] for key in HOST.keys() - {"devices"}}}
    assert written == {str(CASE): {**records.entry_for(CASE, linted), "seen": SEEN, "host": host}}
    monkeypatch.setattr("proofs.harness.publishing.recorded", lambda case: written.get(str(case)))
    page = " ".join(" ".join(generated_files().values()).split())
    assert "Ran on 1 GPU (Card, driver 1, torch 4, NCCL 3): Ray 2.61 V2" in page


def test_failure_removes_an_earlier_pass(results, written):
    assert [fate for _, fate, _ in record_results(results(verdict="failed"))] == ["failed"]
    assert written == {str(CASE): None}


@pytest.mark.parametrize("part", ["script", "repaired", "checks", "on_cuda"])
def test_stale_result_is_not_recorded(results, written, part):
    ((_, fate, reason),) = record_results(results(**{part: "older"}))
    assert (fate, reason, written) == ("stale", f"changed since the kit was built: {part}", {})


def test_rehearsal_is_not_recorded_even_on_a_gpu_host_and_without_its_mark(results, written):
    with pytest.raises(BadResults, match="is from a rehearsal"):
        list(record_results(results(rehearsed(CASE), rehearsal=True)))
    list(record_results(results(rehearsed(CASE))))
    assert not written


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: [content], "is not a results file of this kit"),
        (lambda content: {**content, "format": "other"}, "is not a results file of this kit"),
        (lambda content: {**content, "host": {**HOST, "devices": []}}, "it lacks devices$"),
        (lambda content: {**content, "host": {**HOST, "nccl": None}}, "it lacks nccl$"),
        (lambda content: {**content, "cases": {}}, "it has no cases"),
        (lambda content: {**content, "cases": {"x": {"verdict": "passed"}}}, "the result of x"),
    ],
)
def test_damaged_file_is_refused(results, written, damage, message):
    path = results()
    path.write_text(json.dumps(damage(json.loads(path.read_text()))))
    with pytest.raises(BadResults, match=message):
        list(record_results(path))
    assert not written


def test_unreadable_file_is_refused(results):
    path = results()
    with pytest.raises(BadResults, match=r"cannot read .*No such file"):
        list(record_results(path.with_name("absent.json")))
    for content in (path.read_bytes()[:99], b"\xfd7zXZ\0\xff"):
        path.write_bytes(content)
        with pytest.raises(BadResults, match="is not a results file, or was cut short"):
            list(record_results(path))


def test_file_saved_with_a_bom_and_crlf_is_the_same(results):
    path = results()
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert [fate for _, fate, _ in record_results(path)] == ["recorded"]
