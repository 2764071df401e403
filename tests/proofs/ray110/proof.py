from proofs.harness import Error, Observed, Proof

DEFAULT = Observed("The worker has the default", lambda run: run.value("width") == 8)
EMPTY_RUN = Observed("The driver's run has no metrics", lambda run: run.value("logged") == [])
NO_RUN = Error("You must call wandb.init() before wandb.log()")
OFFLINE = {
    "MLFLOW_ALLOW_FILE_STORE": "true",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "WANDB_ERROR_REPORTING": "false",
}


def has_the_value(run):
    return run.value("width") == 64


def is_logged(run):
    return run.value("logged") == ["loss"]


PROOFS = [
    Proof(script, symptom, repair, cured=has_the_value)
    for script, symptom, repair in [
        ("variable_after_init.py", DEFAULT, "variable_in_runtime_env.py"),
        ("variable_for_running_cluster.py", DEFAULT, "variable_in_runtime_env.py"),
        ("changed_global", DEFAULT, "global_set_in_worker"),
        ("folder_on_path", Error("No module named 'layers'"), "folder_in_runtime_env"),
    ]
] + [
    Proof(
        "mlflow_run_on_driver.py",
        EMPTY_RUN,
        "mlflow_run_reopened.py",
        cured=is_logged,
        variables=OFFLINE,
    ),
    Proof("wandb_run_on_driver.py", NO_RUN, "wandb_run_in_worker.py", variables=OFFLINE),
]
