"""scikit-learn."""

from __future__ import annotations

from raylint.knowledge.library import Library, Role, words

LIBRARY = Library(
    packages={"sklearn": Role.READER},
    random_prefixes=words("sklearn.datasets.make_"),
    pure_prefixes=words("sklearn.metrics."),
)
