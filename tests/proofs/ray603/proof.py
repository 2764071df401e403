from proofs.harness import NEWEST, RAY_2_44_V2, Fix, Observed, Proof


def is_dropped(run):
    return run.values("rank and size") == [(0, 1), (0, 1)] and run.value("metrics") is None


def is_heard(run):
    ranks = sorted(run.values("rank and size"))
    return ranks == [(0, 2), (1, 2)] and run.value("metrics")["loss"] == 0.25


PROOFS = [
    Proof(
        "session_calls.py",
        Observed("Both workers are rank 0 of 1, and the report is lost", is_dropped),
        Fix.UNSAFE,
        cured=is_heard,
    ),
    Proof(
        "tune_report.py",
        Observed("The report is lost", lambda run: run.value("metrics") is None),
        Fix.UNSAFE,
        cured=lambda run: run.value("metrics") == {"loss": 0.25},
    ),
]
