"""How a Python process of the sandbox begins. It imports little, since every one of them pays."""

import marshal
import os
import socket

ROOT = os.environ["PROOF_ROOT"]
SERVER_SOCKET = os.path.join(ROOT, "fork-server")


def role_of(command):
    script = command[1] if len(command) > 1 else ""
    if script == os.environ.get("PROOF_DRIVER"):
        return "driver"
    roles = {"setup_worker.py": "launcher", "default_worker.py": "worker"}
    return roles.get(os.path.basename(script))


def apply_patch(role):
    """Runs the proof's stand-in for CUDA, which for most proofs is empty."""
    if role != "launcher":
        path = os.path.join(ROOT, "patch.py")
        with open(path) as file:
            exec(compile(file.read(), path, "exec"), {"__name__": role})


def hand_over(command):
    """Has the fork server run the command in this process's place, and exits as that does."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as server:
        server.connect(SERVER_SOCKET)
        request = marshal.dumps((command, dict(os.environ), os.getcwd()))
        socket.send_fds(server, [request], [0, 1, 2, os.open("/proc/self/ns/mnt", os.O_RDONLY)])
        status = server.recv(1)
    os._exit(status[0] if status else 1)
