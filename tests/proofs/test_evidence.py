"""A record follows its proof's predicates, and keeps what they saw without the machine's noise."""

import itertools
import runpy

import pytest

from proofs.harness import Error, Outcome
from proofs.harness.excerpts import excerpt, scrubbed
from proofs.harness.fingerprints import digest_of_checks

PROOF = """
from proofs.harness import Observed
ROWS = {1, 2}
def rows(run):
    return set(run.values("row"))
def at_least(count):
    return lambda run, spare=0: len(rows(run) & ROWS) >= count + spare
SYMPTOM = Observed("Rows are read", at_least(2))
"""


@pytest.fixture
def digest_of(tmp_path):
    numbers = itertools.count()

    def read(source):
        path = tmp_path / f"proof_{next(numbers)}.py"
        path.write_text(source)
        return digest_of_checks(runpy.run_path(str(path))["SYMPTOM"])

    return read


@pytest.mark.parametrize(
    ("old", "new"),
    [(">=", ">"), ("{1, 2}", "{1, 3}"), ('"row"', '"line"'), ("t(2)", "t(1)"), ("=0", "=1")],
)
def test_digest_changes_with_a_predicate_and_all_that_it_uses(digest_of, old, new):
    assert digest_of(PROOF.replace(old, new)) != digest_of(PROOF)


def test_digest_ignores_comments_layout_and_other_proofs(digest_of):
    edited = "OTHER = lambda run: 1\n" + PROOF.replace('("row"))', "( 'row' ))  # Each rank's.")
    assert digest_of(edited) == digest_of(PROOF)


def test_predicate_that_cannot_be_followed_is_refused(digest_of):
    with pytest.raises(TypeError, match="uses a object"):
        digest_of(PROOF.replace("{1, 2}", "object()"))


def test_excerpt_is_what_was_read():
    run = Outcome(1, "Traceback\nKeyError: 'lr'\nbye", "row: 2\nrow: 1\nrow: 2\nunread: 0")
    assert Error("KeyError").shows_in(run)
    run.values("row")
    assert excerpt(run) == ["exit status 1", "KeyError: 'lr'", "row: 1", "row: 2 (2 times)"]


@pytest.mark.parametrize(("printed", "shows"), [("rank 1 is late", True), ("disk full", False)])
def test_a_vague_error_counts_only_with_its_cause(printed, shows):
    run = Outcome(1, "a worker failed", printed)
    assert Error("a worker failed", because="is late").shows_in(run) == shows
    assert (printed in excerpt(run)) == shows


def test_excerpt_is_short_and_keeps_the_text():
    run = Outcome(1, f"{'x' * 500} timed out {'y' * 500}", "\n".join(f"n: {n}" for n in range(99)))
    assert Error("timed out").shows_in(run)
    run.values("n")
    lines = excerpt(run)
    assert lines[1].startswith("...timed out y")
    assert lines[-1] == "and 93 more lines"
    assert len("".join(lines)) < 300


@pytest.mark.parametrize(
    ("line", "clean"),
    [
        ("No such file: '/tmp/rl1x/tmp/tmpab_c/state.pt'", "No such file: '.../state.pt'"),
        ("\x1b[36m(Worker pid=71, ip=10.0.0.2)\x1b[0m lost /home/a/b", "lost .../"),
        ("[rank0]: at 10.0.0.2:6379, port: 4711", "at <address>, port: <n>"),
        ("<Lock at 0x7f3a2c1d> 2026-01-02 03:04:05,678", "<Lock at <id>> <time>"),
        ("loss: 0.123456789012345 on cuda:0, 1/2", "loss: 0.123456789012345 on cuda:0, 1/2"),
    ],
)
def test_noise_is_removed(line, clean):
    assert scrubbed(line) == clean
