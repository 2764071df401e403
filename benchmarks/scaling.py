"""Writes projects that grow in one dimension each."""

from __future__ import annotations

from collections.abc import Callable

IMPORTS = """\
import torch
from ray import train
from ray.train.torch import TorchTrainer, prepare_data_loader, prepare_model
"""


def job(number: int, body: str = "pass") -> str:
    return f"""

def train_{number}(config):
    model = prepare_model(torch.nn.Linear(8, 1))
    loader = prepare_data_loader(torch.utils.data.DataLoader(torch.load(config["rows"])))
    optimizer = torch.optim.SGD(model.parameters(), lr=config["lr"])
    for epoch in range(config["epochs"]):
        for x, y in loader:
            loss = torch.nn.functional.mse_loss(model(x), y)
            loss.backward()
            optimizer.step()
        {body}
        if train.get_context().get_world_rank() == 0:
            print(epoch, loss.item())
        train.report({{"loss": loss.item()}})


config = {{"rows": "rows.pt", "lr": 0.1, "epochs": 3}}
scaling = train.ScalingConfig(num_workers=2)
TorchTrainer(train_{number}, train_loop_config=config, scaling_config=scaling).fit()
"""


def many_files(size: int) -> dict[str, str]:
    return {f"job_{number}.py": IMPORTS + job(number) for number in range(50 * size)}


def long_file(size: int) -> dict[str, str]:
    return {"jobs.py": IMPORTS + "".join(map(job, range(50 * size)))}


def calls(depth: int, fan_out: int) -> dict[str, str]:
    """Each function calls the next `fan_out` times, so there are `fan_out ** depth` paths."""
    functions = "".join(
        f"\n\ndef step_{level}(value):\n"
        + f"    value = step_{level + 1}(value + 1)\n" * fan_out
        + "    return value\n"
        for level in range(depth)
    )
    last = f"\n\ndef step_{depth}(value):\n    return value\n"
    return {"calls.py": IMPORTS + functions + last + job(0, "step_0(epoch)")}


def shared_modules(size: int) -> dict[str, str]:
    """Each job uses one module of a package, whose `__init__` and base class all of them share."""
    numbers = range(10 * size)
    helpers = "".join(f"\n\ndef scale_{n}(value):\n    return value * {n}\n" for n in range(30))
    files = {
        "__init__.py": "".join(f"from .part_{n} import Part{n}\n" for n in numbers),
        "base.py": "class Part:\n    def step(self, value):\n        return value\n",
    }
    for n in numbers:
        files[f"part_{n}.py"] = (
            f"from .base import Part\n{helpers}\n\nclass Part{n}(Part):\n    pass\n"
        )
    jobs = {
        f"job_{n}.py": f"{IMPORTS}import parts\n" + job(n, f"parts.Part{n}().step(epoch)")
        for n in numbers
    }
    return {"pyproject.toml": "", **jobs, **{f"parts/{name}": text for name, text in files.items()}}


def all_shared(size: int) -> dict[str, str]:
    """Each job calls into every module, so the code that runs grows a hundredfold."""
    files = shared_modules(size)
    every_part = "; ".join(f"parts.Part{n}().step(epoch)" for n in range(10 * size))
    for n in range(10 * size):
        files[f"job_{n}.py"] = f"{IMPORTS}import parts\n" + job(n, every_part)
    return files


DIMENSIONS: dict[str, Callable[[int], dict[str, str]]] = {
    "Files (50, 500)": many_files,
    "Lines of a file (1,000, 10,000)": long_file,
    "Jobs and shared modules (10, 100); a job uses one": shared_modules,
    "The same; a job uses all": all_shared,
    "Depth of calls (30, 300), fan-out 3": lambda size: calls(30 * size, 3),
    "Fan-out of calls (3, 30), depth 30": lambda size: calls(30, 3 * size),
}
