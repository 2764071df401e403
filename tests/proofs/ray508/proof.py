from proofs.harness import NEWEST_V1, Error, Observed, Proof


def trains_once(run):
    return run.values("trained") == [True]


PROOFS = [
    Proof(
        "retry_without_loading.py",
        Observed(
            "After a failure in the third epoch, the retry starts at the first",
            lambda run: run.values("first") == [0, 0],
        ),
        "retry_with_loading.py",
        cured=lambda run: sorted(run.values("first")) == [0, 2],
    ),
    Proof(
        "checkpoint_left_in_config.py",
        Observed(
            "`get_checkpoint()` does not give a checkpoint that is in the config",
            lambda run: run.value("first") == 0,
        ),
        "checkpoint_taken_from_config.py",
        cured=lambda run: run.value("first") == 5,
    ),
    Proof(
        "starting_point_ignored.py",
        Observed(
            "A trainer's `resume_from_checkpoint` loads nothing by itself",
            lambda run: run.value("weight") != 7.0,
        ),
        "starting_point_loaded.py",
        on=[NEWEST_V1],
    ),
    Proof(
        "restore_dropped.py",
        Observed(
            "After a dropped `restore()`, a finished trial runs again",
            lambda run: len(run.values("trained")) == 2,
        ),
        "restored.py",
        cured=trains_once,
    ),
    Proof(
        "restore_on_a_tuner.py",
        Error("cannot be called on an instance"),
        "restored.py",
        cured=trains_once,
    ),
    Proof(
        "can_restore_root.py",
        Observed(
            "`can_restore` finds no run in the storage path, and a finished trial runs again",
            lambda run: len(run.values("trained")) == 2,
        ),
        "restored.py",
        cured=trains_once,
    ),
    Proof(
        "population_without_loading.py",
        Observed(
            "A trial that population-based training replaces starts at its first step",
            lambda run: len(run.values("first")) > 2 and set(run.values("first")) == {0},
        ),
        "population_with_loading.py",
        cured=lambda run: max(run.values("first")) > 0,
    ),
]
