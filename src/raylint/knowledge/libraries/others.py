"""The packages of which little more is known than what they do with their arguments."""

from __future__ import annotations

from raylint.knowledge.library import Library, Role, words

_READERS = words(
    "torchinfo torchsummary pandas scipy matplotlib seaborn wandb mlflow comet_ml tensorboardX "
    "loguru rich filelock safetensors einops"
)

LIBRARY = Library(
    packages={
        **dict.fromkeys(_READERS, Role.READER),
        **dict.fromkeys(("fairscale", "composer", "ignite"), Role.FRAMEWORK),
        **dict.fromkeys(("evaluate", "timm"), Role.HELPER),
    },
    aliases={"filelock": "filelock"},
    model_makers=words(r"timm\.create_model"),
    multi_gpu_calls=words("vllm.LLM"),
)
