"""How the kit is packed, and what its `run.py` says on a wrong host. Nothing is downloaded."""

import io
import platform
import runpy
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from proofs.harness.environments import REPOSITORY

pytest.importorskip("tomllib")
pytestmark = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="the kit is for x86-64 Linux"
)


@pytest.fixture(scope="module")
def builder():
    return runpy.run_path(str(REPOSITORY / "scripts" / "build_gpu_kit.py"))


def test_joined_streams_are_one_archive_whose_programs_can_run(builder):
    first = builder["packed"]([("ray/raylet", b"a"), ("ray/node.py", b"b")], is_last=False)
    kit = first + builder["packed"]([("run.py", b"c")], is_last=True)
    with tarfile.open(fileobj=io.BytesIO(kit)) as archive:
        found = [(each.name, each.mode, archive.extractfile(each).read()) for each in archive]
    assert found == [
        ("gpu-kit/ray/raylet", 0o755, b"a"),
        ("gpu-kit/ray/node.py", 0o644, b"b"),
        ("gpu-kit/run.py", 0o644, b"c"),
    ]


def unpacked(builder, python, folder):
    for name, data in builder["project"](python):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return lambda *arguments: subprocess.run(
        [sys.executable, Path(folder, "run.py"), *arguments], capture_output=True, text=True, env={}
    )


def test_kit_for_another_python_says_how_to_build_the_right_one(builder, tmp_path):
    result = unpacked(builder, "3.99", tmp_path)()
    assert result.returncode == 1
    assert "this kit is for Python 3.99" in result.stderr
    assert f"KIT_PYTHON=3.{sys.version_info.minor}`" in result.stderr


def test_kit_finds_its_own_cases(builder, tmp_path):
    result = unpacked(builder, f"3.{sys.version_info.minor}", tmp_path)("RAY701")
    assert (result.returncode, result.stderr) == (1, "no GPU case matches\n")
