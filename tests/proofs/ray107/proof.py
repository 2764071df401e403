from proofs.harness import Observed, Proof

LOST = Observed(
    "The worker's list has the loss, and the driver's is still empty",
    lambda run: (run.value("worker has"), run.value("driver has")) == ([0.25], []),
)

PROOFS = [
    Proof(
        "appends_to_global.py",
        LOST,
        "reports_instead.py",
        cured=lambda run: run.value("driver has") == [0.25],
    )
]
