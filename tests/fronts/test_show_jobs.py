"""`--show-jobs` tells a clean job from one that was not understood."""

from front_cases import ACROSS_FILES, CLEAN, LAUNCHER, notebook


def jobs(project, *paths):
    return project.raylint("--show-jobs", "--output-format", "json", *paths).json


def test_text(project):
    result = project.write(ACROSS_FILES).raylint("--show-jobs", "--ray-version", "2.44")
    assert (result.status, result.err) == (0, "1 job, followed in full.\n")
    assert result.out.splitlines() == [
        "launch.py:6: TorchTrainer",
        "  function       train_func (loop.py:6)",
        "  workers        2",
        "  GPUs a worker  0",
        "  Ray            2.44.0, Train V1 (stated: --ray-version)",
        "  captured       nothing",
        "  sync points    barrier() (checks.py:5)",
        "  not followed   nothing",
        "",
    ]


def test_json_of_a_notebook(project):
    (job,) = jobs(project.write({"a.ipynb": notebook("x = 1", CLEAN)}))
    assert [job[key] for key in ("filename", "cell", "row", "train_function")] == [
        "a.ipynb",
        3,
        11,
        "train_func",
    ]


def test_a_train_function_shows_the_jobs_that_run_it(project):
    assert [job["filename"] for job in jobs(project.write(ACROSS_FILES), "loop.py")] == [
        "launch.py"
    ]


def test_a_function_that_is_not_known(project):
    (job,) = jobs(project.write({"launch.py": LAUNCHER}))
    assert (job["train_function"], len(job["not_followed"])) == (None, 1)
    assert project.raylint("--show-jobs").err == "1 job, 1 not followed in full.\n"


def test_an_object_handed_to_an_unknown_package(project):
    loop = "import torch, mystery\n\ndef train_func():\n    mystery.wrap(torch.nn.Linear(1, 1))\n"
    (job,) = jobs(project.write({"launch.py": LAUNCHER, "loop.py": loop}))
    (gap,) = job["not_followed"]
    assert (gap["filename"], gap["row"]) == ("loop.py", 4)
    assert "mystery.wrap" in gap["reason"]


def test_a_launcher_has_a_job_for_each_caller(project):
    script = """\
import os
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer

weights = torch.ones(3)

def first(): print(weights)
def second(): pass

def launch(function, workers):
    TorchTrainer(function, scaling_config=ScalingConfig(num_workers=workers, use_gpu=True)).fit()

launch(first, 2)
launch(second, int(os.environ.get("WORKERS", 4)))
"""
    found = [
        (job["train_function"], job["launched_from"]["row"], job["workers"], job["captured"])
        for job in jobs(project.write({"a.py": script}))
    ]
    assert found == [
        ("first", 14, {"value": 2, "source": "fixed"}, ["weights"]),
        ("second", 15, {"value": 4, "source": "default"}, []),
    ]


def test_a_tuner_of_a_trainer(project):
    script = CLEAN.replace("\nTorchTrainer(", "\ntrainer = TorchTrainer(").replace(".fit()", "")
    trainer, tuner = jobs(project.write({"a.py": script + "ray.tune.Tuner(trainer).fit()\n"}))
    assert (tuner["tunes"]["row"], tuner["train_function"]) == (trainer["row"], "train_func")
    assert "the trainer at line 11" in project.raylint("--show-jobs").out
