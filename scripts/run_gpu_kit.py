"""The kit's `run.py`: lays its packages over the host's, and runs the GPU proofs. Try --help."""

import importlib.util
import json
import os
import platform
import sys

KIT = os.path.dirname(os.path.abspath(__file__))


def main() -> None:
    with open(os.path.join(KIT, "kit.json")) as file:
        built_for = json.load(file)
    python = ".".join(platform.python_version_tuple()[:2])
    if (sys.platform, platform.machine()) != ("linux", built_for["machine"]):
        sys.exit(f"this kit is for Linux on {built_for['machine']}, not {platform.platform()}")
    if python != built_for["python"]:
        sys.exit(
            f"this kit is for Python {built_for['python']}, and this is {python}: run it with the "
            f"Python that has torch, or build it with `make gpu-kit KIT_PYTHON={python}`"
        )
    folders = ["src", "packages"]
    # The host's torch keeps the numpy that it was installed with, if there is one.
    if not importlib.util.find_spec("numpy"):
        folders.append("numpy")
    path = [*(os.path.join(KIT, folder) for folder in folders), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, path))
    command = [sys.executable, os.path.join(KIT, "tests", "prove_on_gpu.py"), *sys.argv[1:]]
    os.execv(sys.executable, command)


if __name__ == "__main__":
    main()
