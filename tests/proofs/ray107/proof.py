from proofs.harness import Observed, Proof

LOST = Observed(
    "The worker's list has the loss, and the driver's is still empty",
    lambda run: (run.value("worker has"), run.value("driver has")) == ([0.25], []),
)

UNTRAINED = Observed(
    "The worker's model has learnt, and the driver's still has its initial weight",
    lambda run: (run.value("worker predicts"), run.value("driver predicts")) == (1.0, 0.0),
)

PROOFS = [
    *(
        Proof(script, LOST, "reports_instead.py", cured=lambda r: r.value("driver has") == [0.25])
        for script in ("appends_to_global.py", "trial_appends.py")
    ),
    Proof(
        "driver_model_untrained.py",
        UNTRAINED,
        "loads_the_checkpoint.py",
        cured=lambda run: run.value("driver predicts") == 1.0,
    ),
]
