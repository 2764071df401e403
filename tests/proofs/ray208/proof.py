from proofs.harness import NEWEST_V1, Hang, Node, Proof

NEVER_STARTS = Hang("worker group startup timed out")
WATCHDOG = Hang("Timeout (0:01:00)")
TWO_NODES = {
    "nodes": [Node(cpus=1, gpus=1), Node(cpus=1, gpus=1)],
    "variables": {"RAY_TRAIN_WORKER_GROUP_START_TIMEOUT_S": "30"},
    "cured": lambda run: all(run.values("started")),
}

PROOFS = [
    Proof("too_many_workers", NEVER_STARTS, "two_workers", **TWO_NODES),
    Proof("worker_too_large", NEVER_STARTS, "two_workers", **TWO_NODES),
    Proof("coordinator", WATCHDOG, "coordinator_without_cpu", [NEWEST_V1], **TWO_NODES),
    Proof("trials_read_data", WATCHDOG, "one_trial_reads_data", **TWO_NODES),
    Proof("trials_train", NEVER_STARTS, "one_trial_trains", **TWO_NODES),
]
