from proofs.harness import Error, Observed, Proof

NOT_FOUND = Error("No such file or directory: 'labels.txt'")
LOST = Observed(
    "The file is neither in the driver's folder nor in the run's storage",
    lambda run: run.value("kept") is False,
)


def is_read(run):
    return run.value("labels") == 3


PROOFS = [
    Proof("read_in_worker.py", NOT_FOUND, "resolved_on_driver.py", cured=is_read),
    Proof("switch_in_runtime_env.py", NOT_FOUND, "switch_on_driver.py", cured=is_read),
    Proof("read_in_trial.py", NOT_FOUND, "trial_stays.py", cured=is_read),
    Proof(
        "saved_in_worker.py",
        LOST,
        "saved_to_absolute_path.py",
        cured=lambda run: run.value("kept") is True,
    ),
]
