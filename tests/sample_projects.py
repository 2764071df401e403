"""Small projects to check, written into a temporary folder."""

import json
import subprocess
import sys
from pathlib import Path

from fixture_cases import check

IMPORTS = "import ray.train\nfrom ray.train.torch import TorchTrainer\n"
TRAIN_FUNC = """\
def train_func():
    if ray.train.get_context().get_world_rank() == 0:
        ray.train.report({"loss": 0.5})
"""
LAUNCH = "TorchTrainer(train_func, scaling_config=ray.train.ScalingConfig(num_workers=2)).fit()\n"
HANGS = f"{IMPORTS}\n\n{TRAIN_FUNC}\n\n{LAUNCH}"
"""Has one finding, RAY301 on row 7."""

SHARES_A_LIST = """\
from dataclasses import dataclass


@dataclass
class Plan:
    sizes: list = [64]
"""
"""Has one finding, RAY701 on row 6, whose fix adds an import."""


def write(folder, files):
    """Each file is given as text or as bytes. A name that ends in `/` is a folder."""
    for name, content in files.items():
        path = folder / name
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def notebook(*cells, **metadata):
    """As Jupyter saves it. A cell is given as its code, or in full."""
    cells = [code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    document = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"


def code_cell(source, **more):
    pieces = source.rstrip("\n").splitlines(keepends=True)
    return {"cell_type": "code", "metadata": {}, "outputs": [], "source": pieces, **more}


def reported(folder, code=None, **options):
    """The findings, each as `file:row code` or `file:cell:row code`."""
    return [
        Path(f.span.path).relative_to(folder).as_posix()
        + (f":{f.span.cell}" if f.span.cell else "")
        + f":{f.span.start.row} {f.code}"
        for f in check(folder, code, **options)
    ]


def run(folder, *argv, stdin=b""):
    """Runs `raylint` or `flake8` as a user would. Its output comes back as bytes."""
    command = [sys.executable, "-m", *argv]
    return subprocess.run(command, cwd=folder, input=stdin, capture_output=True, timeout=120)
