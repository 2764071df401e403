from proofs.harness import Error, Fix, Hang, Observed, Proof

ROWS = list(range(8))
TWICE = Observed(
    "Each of two workers trains alone on all 8 rows.",
    lambda run: sorted(run.values("row")) == sorted(2 * ROWS),
)
HALF = Observed(
    "Two workers that take themselves for four read only 4 of 8 rows.",
    lambda run: len(run.values("row")) == 4,
)

PROOFS = [
    *(
        Proof(script, symptom, Fix.UNSAFE, cured=lambda run: sorted(run.values("row")) == ROWS)
        for script, symptom in [
            ("default_strategy.py", TWICE),
            ("too_many_devices.py", HALF),
            ("no_environment.py", Error("Invalid rank 1")),
            ("refused.py", Error("Invalid strategy class")),
            ("refused_environment.py", Error("Invalid cluster environment plugin")),
            ("spawn", Error("address already in use")),
        ]
    ),
    Proof("ddp_in_trial.py", Hang("waiting for clients"), "one_device_in_trial.py"),
]
