"""DeepSpeed."""

from __future__ import annotations

from raylint.knowledge.library import Library, Role, under, words

ENGINE = "deepspeed.DeepSpeedEngine()"
_RAYS_STRATEGY = "ray.train.lightning.RayDeepSpeedStrategy"
STRATEGIES = {"deepspeed": ("lightning.DeepSpeedStrategy", _RAYS_STRATEGY)}
"""It adds to Lightning's table of that name."""

LIBRARY = Library(
    packages={"deepspeed": Role.FRAMEWORK},
    aliases={"deepspeed": "deepspeed", "deepspeed.comm": "torch.distributed"},
    star_exports=words(_RAYS_STRATEGY),
    rank_attributes=under(ENGINE, "global_rank local_rank"),
    sync_calls=under(ENGINE, "backward save_checkpoint") | {"deepspeed.initialize"},
)
