"""What raylint gives up on costs only that part, and always reaches the user."""

import json

import pytest

HEAD = """\
import json
import ray.train
import torch
import torch.distributed as dist
from ray.train.torch import TorchTrainer
"""
LAUNCH = """
scaling = ray.train.ScalingConfig(num_workers=2)
TorchTrainer(work, train_loop_config=json.load(open("/c")), scaling_config=scaling).fit()
"""
HANG = "    if dist.get_rank() == 0:\n        ray.train.report({})\n"


def fan_out(bottom="return n"):
    """Functions whose calls number in the millions."""
    calls = (", ".join(f"level_{depth + 1}(n * {k})" for k in range(7)) for depth in range(8))
    levels = [f"def level_{depth}(n):\n    return {each}\n" for depth, each in enumerate(calls)]
    return "".join(levels) + f"def level_8(n):\n    {bottom}\n"


def crossed_flags(count=20):
    """Lines that make `a0 and b0 or a1 and b1 ...` take exponential room."""
    return "".join(f'    {x}{n} = bool(config["{x}{n}"])\n' for x in "ab" for n in range(count))


def balanced_barriers(count=20):
    arms = (f"dist.get_rank() == {rank} and a{n} and b{n}" for rank in (0, 1) for n in range(count))
    return "".join(f"    if {test}:\n        dist.barrier()\n" for test in arms)


def table_of_functions(count=20):
    functions = "".join(f"def step_{n}():\n    dist.barrier()\n" for n in range(count))
    return functions + f"STEPS = [{', '.join(f'step_{n}' for n in range(count))}]\n"


PAIRS = ", ".join(f"a{n} and b{n}" for n in range(20))
COSTLY = {
    "too costly to follow": fan_out() + "def work(config):\n    level_0(1)\n",
    "too complex to compare the ranks at barrier()": "def work(config):\n"
    + crossed_flags()
    + balanced_barriers(),
    "followed roughly": f"def work(config):\n{crossed_flags()}    print(any([{PAIRS}]))\n",
    "may run any of more than 12": table_of_functions()
    + 'def work(config):\n    STEPS[config["step"]]()\n',
    "wait is handed to code that may call it": "def wait():\n    dist.barrier()\n"
    "def work(config):\n    json.later(wait)\n",
}


@pytest.mark.parametrize("reason", COSTLY)
def test_a_gap_is_told_in_a_note_in_the_summary_and_by_ray003(reason, project):
    project.write({"train.py": HEAD + COSTLY[reason] + LAUNCH})
    for _ in ("cold", "warm"):
        status, out, err = project.raylint()
        assert (status, out) == (0, "")
        assert err.startswith("note: train.py:")
        assert reason in err
        assert err.endswith("No findings in 1 file; 1 job checked, 1 only in part.\n")
    status, out, _ = project.raylint("--extend-select", "RAY003", "--output-format", "json")
    (finding,) = json.loads(out)
    assert (status, finding["code"]) == (1, "RAY003")
    assert finding["message"] in err
    assert project.raylint("--show-jobs").err.endswith("1 job, 1 not followed in full.\n")


@pytest.mark.parametrize("reason", COSTLY)
def test_a_hang_after_the_gap_is_still_found(reason, project):
    code = "def save():\n" + HANG + COSTLY[reason] + "    save()\n"
    assert " RAY301 " in project.write({"train.py": HEAD + code + LAUNCH}).raylint().out


def test_a_loop_in_which_the_budget_runs_out_is_still_checked(project, monkeypatch):
    for allowance in ("_STEPS_PER_ENTRY", "_STEPS_LEFT_FOR_A_JOB"):
        monkeypatch.setattr(f"raylint.analysis.machine.budget.{allowance}", 1000)
    code = fan_out() + "def save():\n" + HANG + "def work(config):\n"
    code += '    for epoch in range(config["epochs"]):\n        level_0(1)\n        save()\n'
    assert " RAY301 " in project.write({"train.py": HEAD + code + LAUNCH}).raylint().out


def test_a_costly_driver_leaves_the_worker_a_budget(project):
    files = {
        "train.py": HEAD + "from loop import work\n" + fan_out() + "level_0(1)\n" + LAUNCH,
        "loop.py": HEAD + "def work(config):\n    dist.init_process_group()\n",
    }
    result = project.write(files).raylint()
    assert " RAY305 " in result.out
    assert "1 job checked, 1 only in part" in result.err


@pytest.mark.parametrize(("bottom", "is_found"), [("return n", True), ("torch.seed_all(n)", False)])
def test_skipped_code_silences_only_the_rules_that_it_could_answer(bottom, is_found, project):
    # Only the calls that are skipped are sure to reach the bottom.
    code = fan_out(f"if n is None: {bottom}") + "def work(config):\n    level_0(1)\n"
    code += "    train, test = torch.utils.data.random_split(torch.load('/d'), [0.9, 0.1])\n"
    result = project.write({"train.py": HEAD + code + LAUNCH}).raylint()
    assert (" RAY406 " in result.out) is is_found


def test_skipped_code_may_change_the_globals_that_it_names(project):
    code = "SETTINGS = {}\n" + fan_out("if n is None: SETTINGS['rate'] = 1") + "level_0(1)\n"
    code += "def work(config):\n    print(config['rate'])\n"
    code += "TorchTrainer(work, train_loop_config=SETTINGS).fit()\n"
    assert project.write({"train.py": HEAD + code}).raylint().out == ""


def test_a_function_that_is_not_known_is_a_gap(project):
    err = project.write({"train.py": HEAD + "work = json.pick()\n" + LAUNCH}).raylint().err
    assert "train.py:9: its function is not known" in err
    assert err.endswith("1 job checked, 1 only in part.\n")


@pytest.mark.parametrize(
    ("cell", "is_noted"),
    [("def broken(:", True), ("%%writefile job.py\nimport ray.train", True), ("%%bash\nls", False)],
)
def test_a_cell_that_is_skipped_is_noted(cell, is_noted, project):
    cells = [{"cell_type": "code", "source": each} for each in ("import ray.train", cell)]
    err = project.write({"tour.ipynb": json.dumps({"cells": cells})}).raylint().err
    assert ("tour.ipynb:cell 2:1: this cell cannot be read as Python" in err) is is_noted
    assert err.endswith("no job found, and some code was not checked.\n") is is_noted


def test_a_ray_that_is_newer_than_the_data_is_noted(project):
    project.write({"train.py": HEAD + "def work(config): ...\n" + LAUNCH})
    assert "Ray 2.99 is newer than raylint's data" in project.raylint("--ray-version", "2.99").err
    assert "newer" not in project.raylint("--ray-version", "2.61").err


def test_a_framework_is_not_said_to_be_followed_in_full(project):
    code = "import lightning as L\ndef work(config):\n    L.Trainer().fit(torch.nn.Linear(1, 1))\n"
    result = project.write({"train.py": HEAD + code + LAUNCH}).raylint("--show-jobs")
    assert "only the calls of the project's hooks are followed" in result.out
    assert result.err == "1 job, 1 not followed in full.\n"
