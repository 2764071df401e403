"""Jobs that span files: layouts, imports, and many projects in one run."""

import pytest
from sample_projects import HANGS, IMPORTS, LAUNCH, TRAIN_FUNC, notebook, reported, write

WORKER = """\
import torch
from ray.train.torch import prepare_model


def train_func():
    prepare_model(torch.nn.Linear(2, 2))
"""
IDLE = 'ray.train.ScalingConfig(num_workers=1, use_gpu=True, resources_per_worker={"GPU": 2})'
HELPER = "import ray.train\n\n\n" + TRAIN_FUNC


def launcher(imports, function="train_func"):
    """Has RAY201 if, and only if, the function is found."""
    return f"{imports}\n{IMPORTS}TorchTrainer({function}, scaling_config={IDLE}).fit()\n"


def with_workers(count, imports="from helper import train_func"):
    return f"{imports}\n{IMPORTS}{LAUNCH.replace('=2', f'={count}')}"


def on_path(expression):
    return f"import os, pathlib, site, sys\n{expression}\nfrom loop import train_func"


@pytest.mark.parametrize(
    ("script", "imports", "module", "others"),
    [
        ("jobs/run.py", "from loop import train_func", "jobs/loop.py", {}),
        ("jobs/run.py", "from loop import *", "loop.py", {}),
        (
            "jobs/run.py",
            "from app.loop import train_func",
            "src/app/loop.py",
            {"src/app/__init__.py": ""},
        ),
        ("jobs/run.py", "from src.app.loop import train_func", "src/app/loop.py", {}),
        (
            "jobs/run.py",
            "from space.a.loop import train_func",
            "src/space/a/loop.py",
            {"space/b/x.py": ""},
        ),
        (
            "jobs/run.py",
            "from app import train_func",
            "app/loop.py",
            {"app/__init__.py": "from .loop import train_func"},
        ),
        ("jobs/run.py", "import app.loop as m; train_func = m.train_func", "app/loop.py", {}),
        ("a/app/jobs/run.py", "from ..loop import train_func", "a/app/loop.py", {}),
        (
            "a/app/run.py",
            "from app.loop import train_func",
            "a/app/loop.py",
            {"a/app/__init__.py": ""},
        ),
        (
            "run.py",
            "from loop import train_func",
            "lib/py/loop.py",
            {"pyproject.toml": '[tool.raylint]\nsrc = ["lib/py"]'},
        ),
        (
            "run.py",
            "from loop import train_func",
            "libs/a/src/loop.py",
            {"pyproject.toml": '[tool.raylint]\nsrc = ["libs/*/src"]'},
        ),
        (
            "run.py",
            "from loop import train_func",
            "loop.py",
            {"loop/data.txt": "", "ray/__init__.py": "", "torch.py": ""},
        ),
        (
            "run.py",
            "try: from .loop import train_func\nexcept ImportError: from loop import train_func",
            "loop.py",
            {},
        ),
        (
            "run.py",
            "from a import train_func",
            "loop.py",
            {
                "a.py": "import b, run\nfrom b import train_func",
                "b.py": "import a\nfrom loop import train_func",
            },
        ),
        ("jobs/run.py", on_path('sys.path.append("../lib")'), "lib/loop.py", {}),
        ("jobs/run.py", on_path('sys.path.append("lib")'), "lib/loop.py", {}),
        (
            "jobs/run.py",
            on_path('sys.path.insert(0, os.path.abspath("../lib"))'),
            "lib/loop.py",
            {},
        ),
        (
            "jobs/run.py",
            on_path('sys.path.insert(0, os.path.join(os.path.dirname(__file__), "..", "lib"))'),
            "lib/loop.py",
            {},
        ),
        (
            "jobs/run.py",
            on_path('sys.path.append(os.path.dirname(os.path.abspath(__file__)) + "/../lib")'),
            "lib/loop.py",
            {},
        ),
        (
            "jobs/run.py",
            on_path('sys.path.append(str(pathlib.Path(__file__).resolve().parent.parent / "lib"))'),
            "lib/loop.py",
            {},
        ),
        (
            "jobs/run.py",
            on_path('sys.path.append(str(pathlib.Path(__file__).parents[1] / "lib"))'),
            "lib/loop.py",
            {},
        ),
        ("jobs/run.py", on_path('sys.path.extend(["../lib"])'), "lib/loop.py", {}),
        ("jobs/run.py", on_path('sys.path += ["../lib"]'), "lib/loop.py", {}),
        ("jobs/run.py", on_path('sys.path = ["../lib"] + sys.path'), "lib/loop.py", {}),
        ("jobs/run.py", on_path('site.addsitedir("../lib")'), "lib/loop.py", {}),
    ],
)
def test_the_train_function_is_found(script, imports, module, others, tmp_path):
    write(tmp_path, {".git/": "", script: launcher(imports), module: WORKER, **others})
    assert [line.partition(":")[0] for line in reported(tmp_path, "RAY201")] == [script]


def test_a_module_that_is_on_no_import_path_is_not_guessed(tmp_path):
    files = {"jobs/run.py": launcher("from loop import train_func"), "lib/loop.py": WORKER}
    assert reported(write(tmp_path, {".git/": "", **files}), "RAY201") == []


def test_a_notebook_imports_from_its_project(tmp_path):
    files = {"books/a.ipynb": notebook(launcher("from app.loop import train_func"))}
    write(tmp_path, {"setup.cfg": "", "src/app/loop.py": WORKER, **files})
    assert reported(tmp_path, "RAY201") == ["books/a.ipynb:1:4 RAY201"]


def test_each_project_has_its_own_modules_settings_and_ray(tmp_path):
    files = {"pyproject.toml": "", "helper.py": HELPER, "requirements.txt": "ray==2.58.0"}
    write(tmp_path / "one", {**files, "run.py": with_workers(1)})
    write(tmp_path / "two", {**files, "run.py": with_workers(2)})
    write(
        tmp_path / "quiet", {"a.py": HANGS, "pyproject.toml": '[tool.raylint]\nignore = ["RAY3"]'}
    )
    write(tmp_path / "old", {**files, "run.py": with_workers(1), "requirements.txt": "ray==2.4.0"})
    write(tmp_path / "old", {".python-version": "3.11"})
    found = reported(tmp_path, ignore=("RAY6",))
    assert found == ["old/run.py:4 RAY702", "two/helper.py:6 RAY301"]


@pytest.mark.parametrize(("workers", "expected"), [(1, []), (2, ["helper.py:6 RAY301"])])
@pytest.mark.parametrize("named", [".", "helper.py", "jobs/run.py"])
def test_findings_do_not_depend_on_which_file_is_named(named, workers, expected, tmp_path):
    write(tmp_path, {".git/": "", "helper.py": HELPER, "jobs/run.py": with_workers(workers)})
    assert reported(tmp_path, "RAY301", only=tmp_path / named) == expected


def test_a_helper_is_judged_with_a_launcher_that_is_a_notebook(tmp_path):
    write(tmp_path, {".git/": "", "helper.py": HELPER, "a.ipynb": notebook(with_workers(1))})
    assert reported(tmp_path, "RAY301", only=tmp_path / "helper.py") == []


def test_a_launcher_makes_a_job_of_each_function_that_it_is_given(tmp_path):
    scaling = "ray.train.ScalingConfig(num_workers=workers)"
    files = {
        "launch.py": f"{IMPORTS}def launch(function, workers):\n"
        f"    TorchTrainer(function, scaling_config={scaling}).fit()\n",
        "main.py": "import a, b\nfrom launch import launch\n"
        "launch(a.train_func, 1)\nlaunch(b.train_func, workers=4)\n",
    }
    write(tmp_path, {".git/": "", "a.py": HELPER, "b.py": HELPER, **files})
    assert reported(tmp_path, "RAY301") == ["b.py:6 RAY301"]


@pytest.mark.parametrize(("workers", "expected"), [(1, []), (2, ["helper.py:6 RAY301"])])
def test_a_subclass_of_a_trainer_builds_a_job(workers, expected, tmp_path):
    files = {
        "base.py": f"{IMPORTS}class Base(TorchTrainer):\n    pass\n",
        "ours.py": "from base import Base\nfrom helper import train_func\nclass Ours(Base):\n"
        "    def __init__(self, **options):\n        super().__init__(train_func, **options)\n",
        "main.py": "from ours import Ours\nfrom ray.train import ScalingConfig\n"
        f"Ours(scaling_config=ScalingConfig(num_workers={workers})).fit()\n",
    }
    write(tmp_path, {".git/": "", "helper.py": HELPER, **files})
    assert reported(tmp_path, "RAY301") == expected
    assert reported(tmp_path, "RAY301", only=tmp_path / "helper.py") == expected


def test_names_that_import_each_other_in_a_circle_are_unknown(tmp_path):
    files = {
        "a.py": "from b import train_func",
        "b.py": "from a import *\nfrom a import train_func",
    }
    write(tmp_path, {".git/": "", "run.py": launcher("from a import train_func"), **files})
    assert reported(tmp_path) == []


def test_the_home_folder_is_never_a_project(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    files = {"loop.py": WORKER, "scratch/run.py": launcher("from loop import train_func")}
    assert reported(write(tmp_path, {".git/": "", **files}), "RAY201") == []
