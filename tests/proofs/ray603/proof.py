from proofs.harness import Baseline, Error, Fix, NEWEST, Observed, Proof, RAY_2_44_V2, RAY_2_6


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
    # A whole migration: the same session serves a Tune function and a tuned trainer's workers.
    Proof(
        "searches",
        Error("No module named 'ray.air.checkpoint'"),
        Fix.UNSAFE,
        also_select=["RAY5", "RAY6"],
        variables={"TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1"},
        baseline=Baseline(RAY_2_6, same=["guess", "experiment", "products"]),
    ),
]
