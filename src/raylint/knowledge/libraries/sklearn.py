"""scikit-learn."""

from __future__ import annotations

from raylint.knowledge.library import Library, Role, under, words

LIBRARY = Library(
    packages={"sklearn": Role.READER},
    random_prefixes=words("sklearn.datasets.make_"),
    loss_functions=under(
        "sklearn.metrics",
        "mean_squared_error root_mean_squared_error mean_absolute_error median_absolute_error "
        "mean_squared_log_error mean_absolute_percentage_error",
    ),
    pure_prefixes=words("sklearn.metrics."),
)
