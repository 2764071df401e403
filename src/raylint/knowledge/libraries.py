"""Which outside packages raylint knows, and how far."""

from __future__ import annotations

import sys

STANDARD_LIBRARY = frozenset({*sys.stdlib_module_names, "builtins"})

ALWAYS_OUTSIDE = frozenset(
    {
        *("ray", "torch", "abc", "argparse", "collections", "contextlib", "dataclasses", "enum"),
        *("functools", "json", "math", "os", "pathlib", "re", "sys", "tempfile", "time", "typing"),
        "__future__",
    }
)
"""Names that mean the library even in a tree that has a module of that name."""

FRAMEWORKS = frozenset(
    {
        *("accelerate", "deepspeed", "horovod", "lightning", "lightning_fabric", "peft"),
        *("pytorch_lightning", "transformers", "trl", "fairscale", "composer", "ignite"),
        *("keras", "tensorflow", "xgboost", "lightgbm", "torchmetrics"),
    }
)
"""These may wrap a model or shard a loader that they are handed."""

READERS = STANDARD_LIBRARY | {
    *("ray", "torch", "torchvision", "torchaudio", "torchinfo", "torchsummary", "numpy"),
    *("pandas", "scipy", "sklearn", "matplotlib", "seaborn", "wandb", "mlflow", "comet_ml"),
    *("tensorboardX", "loguru", "rich", "tqdm", "yaml", "filelock", "safetensors", "einops"),
}
"""These only read their arguments, unless raylint has a model of the call that says otherwise."""

WELL_KNOWN = READERS | FRAMEWORKS | {"pydantic", "click", "typer", "evaluate", "torchdata", "timm"}

PURE = ("builtins.", "math.", "operator.", "statistics.", "numpy.", "torch.", "sklearn.metrics.")
"""Calls whose result differs between ranks when their arguments do."""

RANDOM = (
    *("random.", "secrets.", "uuid.", "numpy.random.", "torch.rand", "torch.normal"),
    *("torch.bernoulli", "torch.multinomial", "torch.poisson", "torch.utils.data.random_split"),
    *("sklearn.datasets.make_", "torchvision.datasets.FakeData"),
)
"""Calls that draw from a generator that is seeded anew in each worker."""
