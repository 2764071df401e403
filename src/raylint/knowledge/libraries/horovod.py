"""Horovod."""

from __future__ import annotations

from raylint.knowledge.library import Library, Role, members, under, words

_FLAVOURS = ("horovod.torch", "horovod.tensorflow")

_IN_PLACE = under("horovod.torch", "allreduce_ grouped_allreduce_ broadcast_")

LIBRARY = Library(
    packages={"horovod": Role.FRAMEWORK},
    gpu_sharing_trainers=under("ray.train", "HorovodTrainer"),
    trainers=words("HorovodTrainer"),
    rank_calls=members(_FLAVOURS, "rank local_rank"),
    world_size_calls=members(_FLAVOURS, "size"),
    shared_results=under("horovod.torch", "allreduce grouped_allreduce allgather broadcast")
    | members(_FLAVOURS, "broadcast_object allgather_object")
    | _IN_PLACE,
    equalising_calls=_IN_PLACE,
)
