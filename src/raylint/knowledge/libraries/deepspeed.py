"""DeepSpeed."""

from __future__ import annotations

from raylint.knowledge.library import Library, Role, under, words

ENGINE = "deepspeed.DeepSpeedEngine()"

LIBRARY = Library(
    packages={"deepspeed": Role.FRAMEWORK},
    aliases={"deepspeed": "deepspeed", "deepspeed.comm": "torch.distributed"},
    star_exports=words("ray.train.lightning.RayDeepSpeedStrategy"),
    rank_attributes=under(ENGINE, "global_rank local_rank"),
    sync_calls=under(ENGINE, "backward save_checkpoint") | {"deepspeed.initialize"},
)
