from proofs.harness import NEWEST_V1, Error, Proof

OUTSIDE = Error("cannot be used outside of a Ray Train training function")
V1_OUTSIDE = Error("should be called inside a training function")

PROOFS = [
    Proof("prepared_on_driver.py", OUTSIDE, "only_in_worker.py"),
    Proof("prepared_on_driver.py", V1_OUTSIDE, "only_in_worker.py", on=[NEWEST_V1]),
    Proof("dry_run.py", OUTSIDE, "only_in_worker.py"),
    Proof("all_reported_on_driver.py", OUTSIDE, "only_in_worker.py"),
    Proof("barrier_on_driver.py", OUTSIDE, "only_in_worker.py"),
    Proof("callback_on_driver.py", OUTSIDE, "only_in_worker.py"),
    Proof("on_import", OUTSIDE, "only_in_worker.py"),
]
