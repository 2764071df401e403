"""Small scripts with known findings, and ways to run raylint on them as a user does."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from raylint.cli import main

REPOSITORY = Path(__file__).parent.parent

HANG = """\
import ray.train
from ray.train.torch import TorchTrainer


def train_func():
    rank = ray.train.get_context().get_world_rank()
    if rank == 0:
        ray.train.report({"loss": 1.0})


TorchTrainer(train_func, scaling_config=ray.train.ScalingConfig(num_workers=2)).fit()
"""
"""RAY301 at 8:9, caused at 7:8, with a safe fix."""

CLEAN = HANG.replace("    if rank == 0:\n        ray", "    print(rank)\n    ray")

DEFAULT = """\
from dataclasses import dataclass, field


@dataclass
class Settings:
    layers: list = [8, 4]
"""
"""RAY701 at 6:5, with a safe fix."""

FIXED_DEFAULT = DEFAULT.replace("[8, 4]", "field(default_factory=lambda: [8, 4])")

SHARED_DEFAULT = DEFAULT.replace("[8, 4]", "LAYERS").replace("\n\n@", "\nLAYERS = [8, 4]\n@")
"""RAY701 at 6:5, with an unsafe fix."""

LAUNCHER = """\
import ray.train
from ray.train.torch import TorchTrainer

from loop import train_func

TorchTrainer(train_func, scaling_config=ray.train.ScalingConfig(num_workers=2)).fit()
"""
LOOP = """\
import torch.distributed as dist

from checks import synchronise


def train_func():
    if dist.get_rank() == 0:
        synchronise()
"""
CHECKS = "import torch.distributed as dist\n\n\ndef synchronise():\n    dist.barrier()\n"
ACROSS_FILES = {"launch.py": LAUNCHER, "loop.py": LOOP, "checks.py": CHECKS}
"""RAY302 at loop.py:8:9, with no fix, and with causes there and in checks.py."""


def notebook(*sources):
    """A Markdown cell, then these code cells."""
    code = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": []}
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": ["# Tour"]},
        *({**code, "source": source.splitlines(keepends=True)} for source in sources),
    ]
    metadata = {"kernelspec": {"language": "python", "name": "python3", "display_name": "Python"}}
    document = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(document, indent=1) + "\n"


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def places(self):
        """`path:row:column: CODE` of each concise line."""
        return [line[: line.index(": RAY") + 8] for line in self.out.splitlines()]

    @property
    def json(self):
        return json.loads(self.out)


class Project:
    """A folder pinned to Ray 2.61, which is the working folder."""

    def __init__(self, folder, capture):
        self.folder, self._capture = folder, capture
        self.write({"pyproject.toml": "", "requirements.txt": "ray==2.61.0\n"})

    def write(self, files):
        for name, text in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return self

    def set(self, *settings):
        return self.write({"pyproject.toml": "\n".join(["[tool.raylint]", *settings, ""])})

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def raylint(self, *argv):
        """Runs the command in this process, which is much faster than starting one."""
        try:
            status = main(argv)
        except SystemExit as stop:
            status = stop.code
        return Result(status, *self._capture.readouterr())

    def run(self, *argv, stdin="", **environment):
        done = subprocess.run(
            argv,
            input=stdin.encode(),
            capture_output=True,
            env=os.environ | environment,
            timeout=300,
        )
        return Result(done.returncode, done.stdout.decode(), done.stderr.decode())

    def module(self, *argv, **keywords):
        return self.run(sys.executable, "-m", *argv, **keywords)

    def git(self, *argv, **keywords):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        return self.run("git", *identity, *argv, **keywords)

    def on_terminal(self, *argv, columns=100, **environment):
        """What the command writes to a terminal of that width."""
        pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
        import fcntl
        import struct

        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        command = [sys.executable, "-m", "raylint", *argv]
        environment = os.environ | {"TERM": "xterm", "COLUMNS": "", **environment}
        with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment):
            os.close(theirs)
            shown = b""
            try:
                while chunk := os.read(ours, 65536):
                    shown += chunk
            except OSError:  # Linux's way of saying that the other end has closed.
                pass
        os.close(ours)
        return shown.decode().replace("\r\n", "\n")
