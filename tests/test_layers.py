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
    *("rules", "migration", "engine", "output"),
]


ANALYSIS_LAYERS = [
    *("syntax", "trace", "queries", "machine", "outside", "libraries"),
    *("dispatch", "interpreter", "entry", "account"),
]
FRAMEWORKS = ["lightning", "transformers", "accelerate", "deepspeed", "horovod", "torchmetrics"]
FRAMEWORKS += ["xgboost", "lightgbm", "tensorflow", "keras", "jax", "trl"]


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


def parts_imported(folder, package):
    """The children of a package of raylint's that the files in a folder, or one file, import."""
    paths = [*PACKAGE.glob(f"{folder}.py"), *PACKAGE.glob(f"{folder}/**/*.py")]
    modules = (module for path in paths for module in imported_modules(path))
    assert paths
    return {each.split(".")[2] for each in modules if each.startswith(f"raylint.{package}.")}


def test_every_part_of_the_analysis_has_its_layer():
    parts = {path.stem for path in (PACKAGE / "analysis").iterdir()}
    assert parts - {"__init__", "__pycache__"} == set(ANALYSIS_LAYERS)


@pytest.mark.parametrize("layer", ANALYSIS_LAYERS)
def test_a_part_of_the_analysis_imports_only_those_before_it(layer):
    allowed = ANALYSIS_LAYERS[: ANALYSIS_LAYERS.index(layer) + 1]
    assert parts_imported(f"analysis/{layer}", "analysis") <= set(allowed)


@pytest.mark.parametrize("folder", ["rules", "fixing"])
def test_rules_read_the_trace_and_never_run_the_machine(folder):
    assert parts_imported(folder, "analysis") <= {"syntax", "trace", "queries"}


def test_a_family_of_rules_imports_no_other():
    families = {path.parent.name for path in PACKAGE.glob("rules/*/__init__.py")}
    for family in families:
        assert parts_imported(f"rules/{family}", "rules") & families <= {family}


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_framework_is_named_in_few_files(framework):
    paths = [*PACKAGE.glob("analysis/**/*.py"), *PACKAGE.glob("knowledge/**/*.py")]
    paths.append(PACKAGE / "knowledge" / "timeline.txt")
    naming = [path.name for path in paths if framework in path.read_text(encoding="utf-8").lower()]
    assert 0 < len(naming) <= 4, naming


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
