"""The Rays that proofs run on, and the virtual environments that hold the older ones."""

import fcntl
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[3]


@dataclass(frozen=True)
class Installation:
    """Packages laid over those of the Python that runs the tests, which lends its torch."""

    name: str
    requirements: tuple[str, ...]

    def python(self) -> Path:
        """This installation's interpreter, built on first use."""
        if not self.requirements:
            return Path(sys.executable)
        home = Path(os.environ.get("RAYLINT_PROOF_ENVS") or REPOSITORY / ".proof-envs").resolve()
        home.mkdir(parents=True, exist_ok=True)
        folder = home / self.name
        stamp = folder / "built-from.txt"
        recipe = "\n".join([sysconfig.get_path("purelib"), *self.requirements])
        with open(home / f"{self.name}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not stamp.exists() or stamp.read_text() != recipe:
                self._build(folder)
                stamp.write_text(recipe)
        return folder / "bin" / "python"

    def _build(self, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        venv.create(folder, symlinks=True)
        (packages,) = folder.glob("lib/python*/site-packages")
        (packages / "lent.pth").write_text(sysconfig.get_path("purelib") + "\n")
        pip = [folder / "bin" / "python", "-m", "pip", "--disable-pip-version-check"]
        subprocess.run(
            [*pip, "install", "--quiet", "--no-warn-conflicts", *self.requirements], check=True
        )


@dataclass(frozen=True)
class Environment:
    """One release of Ray, in one Train mode."""

    name: str
    ray: str
    is_v2: bool
    installation: Installation

    @property
    def label(self) -> str:
        """For readers: `2.44.1 V2 with pydantic 1`."""
        return self.name.replace("-v", " V").replace("-pydantic", " with pydantic ")


_CURRENT = Installation("current", ())
_RAY_2_44 = Installation("ray-2.44.1", ("ray[train]==2.44.1",))
_RAY_2_44_PYDANTIC_1 = Installation("ray-2.44.1-pydantic1", ("ray[train]==2.44.1", "pydantic<2"))
_RAY_2_7 = Installation(
    "ray-2.7.0",
    ("ray[train]==2.7.0", "setuptools<70", "numpy<2", "pandas<2.2", "pyarrow<15", "pydantic<2"),
)
_RAY_2_50 = Installation("ray-2.50.1", ("ray[train]==2.50.1",))
_RAY_2_6 = Installation(
    "ray-2.6.3", ("ray[train]==2.6.3", "setuptools<70", "numpy<2", "pandas<2.2", "pyarrow<15")
)

NEWEST = Environment("2.61-v2", "2.61.0", True, _CURRENT)
NEWEST_V1 = Environment("2.61-v1", "2.61.0", False, _CURRENT)
RAY_2_44_V2 = Environment("2.44.1-v2", "2.44.1", True, _RAY_2_44)
RAY_2_44_V1 = Environment("2.44.1-v1", "2.44.1", False, _RAY_2_44)
RAY_2_44_PYDANTIC_1 = Environment("2.44.1-v2-pydantic1", "2.44.1", True, _RAY_2_44_PYDANTIC_1)
RAY_2_7 = Environment("2.7.0", "2.7.0", False, _RAY_2_7)
RAY_2_50_V1 = Environment("2.50.1-v1", "2.50.1", False, _RAY_2_50)
RAY_2_6 = Environment("2.6.3", "2.6.3", False, _RAY_2_6)

ENVIRONMENTS = (
    *(NEWEST, NEWEST_V1, RAY_2_50_V1),
    *(RAY_2_44_V2, RAY_2_44_V1, RAY_2_44_PYDANTIC_1, RAY_2_7, RAY_2_6),
)
