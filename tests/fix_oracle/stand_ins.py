"""Just enough of Ray, a GPU and a tracker to run a generated program as one rank, on real torch.

A lenient world lets every hazard pass, and so shows what the program was meant to compute.
"""

import copy
import dataclasses
import os
import sys
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType, SimpleNamespace
from unittest import mock

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

WORKERS = 2


class World:
    def __init__(self, rank, is_lenient):
        self.rank, self.is_lenient = rank, is_lenient
        self.in_worker = False
        self.shown, self.reports = [], []

    def refuse(self, is_wrong, what):
        if is_wrong and not self.is_lenient:
            raise RuntimeError(what)

    def show(self, *values):
        self.shown.append(plain(values))

    def report(self, metrics=None, checkpoint=None, **keywords):
        if not self.in_worker:
            raise RuntimeError("report() outside a worker")
        self.refuse(keywords, "RAY602 metrics as keywords")
        self.refuse(
            any(map(torch.is_tensor, tree_leaves(metrics))), "RAY504 a tensor in the metrics"
        )
        files = checkpoint and {p.name: torch.load(p) for p in Path(checkpoint).glob("*.pt")}
        self.reports.append(plain([{**(metrics or {}), **keywords}, files]))

    def prepare_model(self, model):
        for parameter in model.parameters():
            parameter.on_gpu = self.use_gpu
        if self.is_lenient or self.workers > 1:
            model.__dict__.update(module=model, device=torch.device(self.device()))
        return model

    def device(self):
        return "cuda" if self.use_gpu else "cpu"

    def scaling_config(self, num_workers=1, use_gpu=False, resources_per_worker=None):
        gpus = (resources_per_worker or {}).get("GPU", int(use_gpu))
        return SimpleNamespace(
            num_workers=num_workers,
            use_gpu=use_gpu,
            resources_per_worker=resources_per_worker,
            num_gpus_per_worker=gpus,
        )

    def run_config(self, name=None, storage_path="/", **rejected):
        self.refuse(rejected, "RAY602 a rejected argument")
        self.refuse(not os.path.isabs(storage_path), "RAY503 URI has empty scheme")
        self.show("stored in", os.path.relpath(rejected.get("local_dir", storage_path)))

    def trainer(self, function, train_loop_config=None, scaling_config=None, run_config=None):
        def fit():
            self.workers, self.use_gpu = scaling_config.num_workers, scaling_config.use_gpu
            self.in_worker = True
            torch.manual_seed(self.rank)
            if self.rank < self.workers:
                function(train_loop_config)
            self.in_worker = False

        return SimpleNamespace(fit=fit)

    def modules(self):
        context = SimpleNamespace(get_world_rank=lambda: self.rank)
        wandb = _module("wandb", run=None, log=lambda metrics: None)
        wandb.init = lambda: setattr(wandb, "run", SimpleNamespace(id="run-1"))
        trainers = _module(
            "ray.train.torch",
            TorchTrainer=self.trainer,
            prepare_model=self.prepare_model,
            get_device=lambda: torch.device(self.device()),
        )
        train = _module(
            "ray.train",
            torch=trainers,
            report=self.report,
            get_context=lambda: context,
            ScalingConfig=self.scaling_config,
            RunConfig=self.run_config,
            Checkpoint=SimpleNamespace(from_directory=str),
        )
        return {m.__name__: m for m in (_module("ray", train=train), train, trainers, wandb)}

    @contextmanager
    def installed(self):
        record = _lenient_dataclass if self.is_lenient else dataclasses.dataclass
        modules = self.modules()
        sys.modules.update(modules)
        try:
            with mock.patch("dataclasses.dataclass", record), _PretendGpu(self):
                yield
        finally:
            for name in (*modules, "helpers", "job"):
                sys.modules.pop(name, None)


def _module(name, **members):
    module = ModuleType(name)
    module.__dict__.update(members, __path__=[])
    return module


def _lenient_dataclass(cls, real=dataclasses.dataclass):
    defaults = {name: v for name, v in vars(cls).items() if type(v) in (list, dict)}
    defaults.pop("__annotations__", None)
    for name, value in defaults.items():
        setattr(cls, name, dataclasses.field(default_factory=lambda v=value: copy.deepcopy(v)))
    real(cls)
    for name, value in defaults.items():
        setattr(cls, name, value)
    return cls


class _PretendGpu(TorchFunctionMode):
    """Marks the tensors that would be on a GPU. As on a real one, a move makes a copy."""

    def __init__(self, world):
        super().__init__()
        self.world = world

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = dict(kwargs or {}), getattr(function, "__name__", "")
        tensors = [each for each in tree_leaves([args, kwargs]) if torch.is_tensor(each)]
        if name == "__get__" and function.__self__.__name__ == "device":
            return torch.device("cuda" if _on_gpu(args[0]) else "cpu")
        if name in ("cuda", "cpu") or (name == "to" and not isinstance(args[1], torch.dtype)):
            to_gpu = "cuda" in (str(args[1]) if name == "to" else name)
            moved = args[0] if to_gpu == _on_gpu(args[0]) else args[0].clone()
            moved.on_gpu = to_gpu
            return moved
        places = {_on_gpu(each) for each in tensors if each.dim()}
        self.world.refuse(len(places) > 1, "RAY202 tensors on two devices")
        is_made_there = "cuda" in str(kwargs.pop("device", "")) if name != "device" else False
        result = function(*args, **kwargs)
        if torch.is_tensor(result) and not any(result is each for each in tensors):
            result.on_gpu = is_made_there or any(map(_on_gpu, tensors))
        return result


def _on_gpu(tensor):
    return tensor.__dict__.get("on_gpu", False)


def plain(value):
    if torch.is_tensor(value):
        return plain(value.tolist())
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return round(value, 5) if isinstance(value, float) else value
