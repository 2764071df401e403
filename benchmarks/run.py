"""Times raylint beside flake8 and ruff on published wheels, and prints the tables as Markdown.

Give the names of some of the parts to run only those: `python benchmarks/run.py warm script`.
"""

from __future__ import annotations

import compileall
import itertools
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from editing import EDITS, WARM_UP, typing_in
from measure import Cost, best_of, measure
from scaling import DIMENSIONS

RAY = "ray==2.61.0"
HOME = Path(__file__).resolve().parents[1] / ".bench"
SOURCE, PEERS, CACHE = HOME / "source", HOME / "peers", HOME / "cache"
BIN = Path(sys.executable).parent
RAYLINT = [BIN / "raylint", "--isolated", "--cache-dir", CACHE]
FLAKE8 = [PEERS / "bin" / "flake8", "--isolated", "-j1"]
RUFF = [
    PEERS / "bin" / "ruff",
    "check",
    "--isolated",
    "--no-cache",
    "--no-respect-gitignore",
    "ray",
]
SCRIPT = "ray/train/examples/pytorch/torch_linear_example.py"
IMPORT_LIBCST = [sys.executable, "-c", "import libcst"]
LUDWIG = "ludwig==0.17.10"
NAMED_ALONE = [
    ("llamafactory==0.9.3", "llamafactory/train/tuner.py"),
    ("chemprop==2.3.1", "chemprop/cli/hpopt.py"),
    (LUDWIG, "ludwig/backend/ray.py"),
]


def prepare() -> None:
    """flake8 gets an environment of its own, so that it is timed without our plugin."""
    # pip compiles what it installs, but not an editable checkout.
    compileall.compile_dir(HOME.parent / "src", quiet=1)
    if not (PEERS / "bin" / "ruff").exists():
        subprocess.run([sys.executable, "-m", "venv", PEERS], check=True)
        subprocess.run([PEERS / "bin" / "pip", "install", "-q", "flake8", "ruff"], check=True)
    unpacked(RAY, SOURCE)
    (SOURCE / "requirements.txt").write_text(f"{RAY}\n")


def unpacked(requirement: str, folder: Path) -> Path:
    """The Python files of its wheel, as a repository. None of them is run."""
    if not (folder / ".git").exists():
        with tempfile.TemporaryDirectory() as scratch:
            download = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", scratch]
            any_python = ["--only-binary", ":all:", "--ignore-requires-python"]
            subprocess.run([*download, *any_python, requirement], check=True)
            with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
                wheel.extractall(folder, [n for n in wheel.namelist() if n.endswith(".py")])
        subprocess.run(["git", "init", "-q", folder], check=True)
    return folder


def clear_caches() -> None:
    for folder in (CACHE, SOURCE / ".raylint_cache"):
        shutil.rmtree(folder, ignore_errors=True)


def row(work: str, ours: Cost, peer: str, theirs: Cost, target: str) -> str:
    return (
        f"| {work} | {ours.wall:.2f} s, {ours.megabytes:.0f} MB | {peer}, {theirs.wall:.2f} s "
        f"| {ours.wall / theirs.wall:.2f} | {ours.cpu / theirs.cpu:.2f} | {target} |"
    )


def cold() -> Iterator[str]:
    flake8 = measure([*FLAKE8, "ray"], SOURCE)
    ours = best_of(1, [*RAYLINT, "--jobs", "1", "ray"], SOURCE, clear_caches)
    yield row("All of `ray`, cold, `--jobs 1`", ours, "`flake8 -j1`", flake8, "0.15")
    plugin = best_of(1, [BIN / "flake8", *FLAKE8[1:], "ray"], SOURCE, clear_caches)
    yield row("flake8 with the plugin, cold", plugin, "`flake8 -j1`", flake8, "1.2")


def train() -> Iterator[str]:
    ours = best_of(2, [*RAYLINT, "--jobs", "1", "ray/train"], SOURCE, clear_caches)
    flake8 = best_of(2, [*FLAKE8, "ray/train"], SOURCE)
    yield row("`ray/train`, cold, `--jobs 1`", ours, "`flake8 -j1`", flake8, "0.9")


def framework() -> Iterator[str]:
    folder = unpacked(LUDWIG, HOME / LUDWIG)
    ours = measure([*RAYLINT, "--no-cache", "--jobs", "1"], folder)
    flake8 = measure(FLAKE8, folder)
    yield row("Ludwig 0.17.10, cold, `--jobs 1`", ours, "`flake8 -j1`", flake8, "1.5, 300 MB")


def alone() -> Iterator[str]:
    libcst = best_of(7, IMPORT_LIBCST, HOME)
    for requirement, path in NAMED_ALONE:
        folder = unpacked(requirement, HOME / requirement)
        ours = measure([*RAYLINT, "--no-cache", "--jobs", "1", path], folder)
        yield row(f"`{path}` named alone, cold", ours, "`import libcst`", libcst, "20")


def warm() -> Iterator[str]:
    one, two = (best_of(1, [*RAYLINT, "--jobs", n, "ray"], SOURCE, clear_caches) for n in "12")
    yield row("All of `ray`, cold, `--jobs 2`", two, "`--jobs 1`", one, "0.67")
    ruff, peer = best_of(3, RUFF, SOURCE), "`ruff check --no-cache`"
    yield row("All of `ray`, warm", best_of(5, [*RAYLINT, "ray"], SOURCE), peer, ruff, "0.2")
    edited, edits = SOURCE / SCRIPT, itertools.count()
    original = edited.read_text()
    try:
        ours = best_of(
            3, [*RAYLINT, "ray"], SOURCE, lambda: edited.write_text(f"{original}# {next(edits)}\n")
        )
    finally:
        edited.write_text(original)
    yield row("All of `ray`, one training script edited", ours, peer, ruff, "1.0")


def script() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(SOURCE / SCRIPT, scratch)
        ours = best_of(7, [*RAYLINT, Path(SCRIPT).name], Path(scratch), clear_caches)
        libcst = best_of(7, IMPORT_LIBCST, Path(scratch))
    yield row("One 150-line script, cold", ours, "`import libcst`", libcst, "1.8")


def server() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch:
        script = Path(shutil.copy(SOURCE / SCRIPT, scratch))
        cold = best_of(7, [*RAYLINT, script.name], script.parent, clear_caches)
        wait, early, late = typing_in(script, [*RAYLINT, "--server"])
    yield (
        f"| The server, after an edit to that script (median) | {wait:.3f} s "
        f"| a cold run, {cold.wall:.2f} s | {wait / cold.wall:.2f} | | 0.33 |"
    )
    yield (
        f"| The server's memory after {EDITS:,} edits | {late:.0f} MB "
        f"| after {WARM_UP}, {early:.0f} MB | {late / early:.2f} | | 1.05 |"
    )


def growth() -> Iterator[str]:
    yield "\n| What grows tenfold | CPU time | Ratio | Peak memory |\n|---|---|---|---|"
    for name, project in DIMENSIONS.items():
        costs = []
        for size in (1, 10):
            with tempfile.TemporaryDirectory() as scratch:
                for file, text in project(size).items():
                    (Path(scratch) / file).parent.mkdir(exist_ok=True)
                    (Path(scratch) / file).write_text(text)
                costs.append(measure([*RAYLINT, "--no-cache", "--jobs", "1"], Path(scratch)))
        small, large = costs
        yield (
            f"| {name} | {small.cpu:.1f} s, {large.cpu:.1f} s | {large.cpu / small.cpu:.1f} "
            f"| {small.megabytes:.0f} MB, {large.megabytes:.0f} MB |"
        )


PARTS: dict[str, Callable[[], Iterator[str]]] = {
    part.__name__: part for part in (cold, train, framework, alone, warm, script, server, growth)
}

if __name__ == "__main__":
    prepare()
    print("| Work | raylint | Beside | Ratio | Ratio of CPU time | Target |\n" + "|---" * 6 + "|")
    for chosen in sys.argv[1:] or PARTS:
        for line in PARTS[chosen]():
            print(line, flush=True)
