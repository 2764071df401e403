"""JAX."""

from __future__ import annotations

from raylint.knowledge.library import Library, words

LIBRARY = Library(trainers=words("JaxTrainer"), rank_calls=words("jax.process_index"))
