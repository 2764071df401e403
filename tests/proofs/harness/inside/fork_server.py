"""Imports torch and Ray once, and forks a process for each driver and worker.

A fit starts about seven processes, and nearly all of its cost is that each imports the same
modules. The process that Ray started stays as a proxy: the fork gets its arguments, variables,
folder and streams, and when either ends, so does the other.
"""

import contextlib
import gc
import importlib
import marshal
import os
import runpy
import selectors
import signal
import socket
import sys
import warnings
from importlib.metadata import version

from mounts import share_disk_of
from packaging.version import Version
from startup import SERVER_SOCKET, apply_patch, role_of

PRELOADED = ["torch", "torch._dynamo", "pandas", "pyarrow.dataset", "fsspec", "requests"]
# Older releases read the job's id from the environment on import, which is too early for a fork.
if Version(version("ray")) >= Version("2.61"):
    PRELOADED += ["ray.data", "ray.train.torch", "ray.tune"]


def serve():
    """Returns only in a fork, with the request that it is to carry out."""
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    listener.bind(SERVER_SOCKET)
    listener.listen(64)
    print("ready", flush=True)
    watched = selectors.PollSelector()
    watched.register(listener, selectors.EVENT_READ)
    proxies = {}
    while True:
        for key, _ in watched.select(timeout=0.05):
            if key.fileobj is not listener:
                watched.unregister(key.fileobj)
                os.kill(key.data, signal.SIGKILL)
                continue
            proxy, _ = listener.accept()
            message, streams, _, _ = socket.recv_fds(proxy, 2**20, 4)
            if not message:
                proxy.close()
                continue
            # From 3.12 Python warns of the idle threads that importing the libraries has started.
            with warnings.catch_warnings(record=True):
                child = os.fork()
            if child == 0:
                for connection in (listener, proxy, *proxies.values()):
                    connection.close()
                return *marshal.loads(message), streams
            for stream in streams:
                os.close(stream)
            proxies[child] = proxy
            watched.register(proxy, selectors.EVENT_READ, child)
        report_exits(proxies, watched)


def report_exits(proxies, watched):
    for child in list(proxies):
        ended, status = os.waitpid(child, os.WNOHANG)
        if ended:
            with proxies.pop(child) as proxy, contextlib.suppress(KeyError, BrokenPipeError):
                watched.unregister(proxy)
                proxy.send(bytes([os.waitstatus_to_exitcode(status) % 256]))


def become(command, variables, folder, streams):
    os.setsid()
    share_disk_of(streams.pop())
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.environ.clear()
    os.environ.update(variables)
    os.chdir(folder)
    sys.argv = command[1:]
    sys.path[0] = os.path.dirname(sys.argv[0])
    # A `runtime_env` adds its folders to this variable, which only a new interpreter reads.
    folders = variables.get("PYTHONPATH", "").split(os.pathsep)
    sys.path[1:1] = [each for each in folders if each and each not in sys.path]
    # A new process would have seeds of its own. Python's `random` sees to that by itself.
    sys.modules["torch"].default_generator.seed()
    sys.modules["numpy"].random.seed()
    apply_patch(role_of(command))
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    gc.disable()
    with warnings.catch_warnings(record=True):
        for name in PRELOADED:
            importlib.import_module(name)
    gc.freeze()
    gc.enable()
    become(*serve())
