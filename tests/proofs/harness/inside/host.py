"""The first process in the sandbox. Runs a script for each line it reads, and prints its status."""

import json
import os
import select
import subprocess
import sys
import threading
from importlib.metadata import version
from pathlib import Path

import descendants
from mounts import mount_own_disk, mount_shared_volume
from network import ensure_only_loopback

HERE = Path(__file__).parent
NODES = json.loads(sys.argv[1])


def exit_when_abandoned():
    """However the harness ends, even in the middle of a run, its end of the pipe closes."""
    pipe = select.poll()
    pipe.register(sys.stdin, select.POLLHUP)
    pipe.poll()
    descendants.end_all()
    os._exit(0)


def start(script, *arguments):
    command = [sys.executable, HERE / script, *arguments]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)


def start_cluster(request):
    """Returns its address."""
    head = NODES[0] if NODES else {"cpus": 8, "gpus": request["gpus"]}
    helpers = [start("cluster.py", json.dumps(head["cpus"]), json.dumps(head["gpus"]))]
    if request["fork_workers"]:
        helpers.append(start("fork_server.py"))
    greetings = [helper.stdout.readline().strip() for helper in helpers]
    if not all(greetings):
        sys.exit("the cluster did not start")
    # One at a time, since each takes the first free names for its sockets.
    for number, node in enumerate(NODES[1:], 1):
        joining = start("node.py", greetings[0], str(number), json.dumps(node))
        if not joining.stdout.readline():
            sys.exit(f"node {number} did not start")
    return greetings[0]


def run(request, address):
    variables = {**os.environ, "PROOF_DRIVER": request["script"]}
    if not request["fork_driver"]:
        variables["PROOF_FRESH_DRIVER"] = "1"
    if address:
        variables["RAY_ADDRESS"] = address
    with open("driver.log", "w") as log:
        driver = subprocess.Popen(
            [sys.executable, request["script"]],
            cwd=Path(request["script"]).parent,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    try:
        return driver.wait(request["deadline"])
    except subprocess.TimeoutExpired:
        driver.kill()
        return None


def main():
    if NODES:
        assert os.getpid() == 1, "not in a sandbox"
        mount_shared_volume()
        mount_own_disk(0)
    threading.Thread(target=exit_when_abandoned, daemon=True).start()
    ensure_only_loopback()
    address = None
    for line in sys.stdin:
        request = json.loads(line)
        if version("ray") != request["ray"]:
            sys.exit(f"this proof needs Ray {request['ray']}, but {version('ray')} is installed")
        if request["needs_cluster"] and not address:
            address = start_cluster(request)
        print(json.dumps(run(request, address)), flush=True)


if __name__ == "__main__":
    descendants.adopt_orphans()
    try:
        main()
    except BrokenPipeError:  # Abandoned in the middle of a run.
        exit_when_abandoned()
    finally:
        descendants.end_all()
