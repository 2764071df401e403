"""Horovod."""

from __future__ import annotations

from raylint.knowledge.library import Library, Role, members, under, words

_FLAVOURS = ("horovod.torch", "horovod.tensorflow")

LIBRARY = Library(
    packages={"horovod": Role.FRAMEWORK},
    trainers=words("HorovodTrainer"),
    rank_calls=members(_FLAVOURS, "rank local_rank"),
    world_size_calls=members(_FLAVOURS, "size"),
    shared_results=under("horovod.torch", "allreduce allgather broadcast broadcast_object"),
)
