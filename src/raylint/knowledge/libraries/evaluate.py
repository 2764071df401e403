"""Hugging Face's `evaluate`, and the same metrics as `datasets` used to have them."""

from __future__ import annotations

from raylint.knowledge.library import Library, Role

LIBRARY = Library(packages={"evaluate": Role.HELPER})

METRIC_LOADERS = ("evaluate.load", "datasets.load_metric")

_NAMED_AFTER_THEIR_KEY = "accuracy f1 precision recall matthews_correlation roc_auc mse mae"
RESULT_KEYS: dict[tuple[str, str | None], tuple[str, ...]] = {
    **{(name, None): (name,) for name in _NAMED_AFTER_THEIR_KEY.split()},
    **{("glue", task): ("accuracy",) for task in ("sst2", "mnli", "qnli", "rte", "wnli")},
    **{("glue", task): ("accuracy", "f1") for task in ("mrpc", "qqp")},
    ("glue", "cola"): ("matthews_correlation",),
    ("glue", "stsb"): ("pearson", "spearmanr"),
}
"""What `compute` gives, by the metric and its configuration."""
