"""Imports point in one direction, and the heavy ones stay off the start-up path."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import raylint

PACKAGE = Path(raylint.__file__).parent
LAYERS = [
    *("version", "errors", "findings", "knowledge", "source", "project", "analysis", "fixing"),
    *("rules", "engine", "output"),
]


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def level(name):
    """The fronts come after every layer."""
    return LAYERS.index(name) if name in LAYERS else len(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_before_it(layer):
    paths = [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]
    upward = [
        (path.name, module)
        for path in paths
        for module in imported_modules(path)
        if module.startswith("raylint.") and level(module.split(".")[1]) > level(layer)
    ]
    assert paths
    assert upward == []


def test_ray_and_torch_are_never_imported():
    modules = (module for path in PACKAGE.rglob("*.py") for module in imported_modules(path))
    assert {module.partition(".")[0] for module in modules} & {"ray", "torch", "numpy"} == set()


def test_libcst_is_imported_only_for_a_file_that_needs_it(tmp_path):
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / "plain.py").write_text("import json\n")
    (tmp_path / "job.py").write_text("import ray.train\n")
    probe = (
        "import sys, raylint.cli; raylint.cli.main(sys.argv[1:]); print('libcst' in sys.modules)"
    )

    def imports_libcst(name):
        argv = [sys.executable, "-c", probe, name]
        return subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True).stdout.strip()

    cold, warm = imports_libcst("job.py"), imports_libcst("job.py")
    assert (imports_libcst("plain.py"), cold, warm) == ("False", "True", "False")
