from proofs.harness import Error, Observed, Proof

IN_FULL = Observed("The worse trial runs all its epochs", lambda run: run.value("epochs") == [8, 8])

PROOFS = [
    Proof("reports_at_the_end.py", IN_FULL, "reports_each_epoch.py"),
    Proof("unknown_clock.py", IN_FULL, "reports_each_epoch.py"),
    Proof("unknown_clock_for_hyperband.py", Error("KeyError: 'step'"), "reports_each_epoch.py"),
]
