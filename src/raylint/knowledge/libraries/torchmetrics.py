"""torchmetrics."""

from __future__ import annotations

from raylint.knowledge.library import Library, Role

SCALAR_METRICS = (
    *("Accuracy", "Precision", "Recall", "F1Score", "AUROC", "MeanMetric", "SumMetric"),
    *("MeanSquaredError", "MeanAbsoluteError", "Perplexity"),
)
"""How the names end of the torchmetrics classes that compute one number by default."""

LIBRARY = Library(
    packages={"torchmetrics": Role.FRAMEWORK}, aliases={"torchmetrics": "torchmetrics"}
)


COLLECTION = "torchmetrics.MetricCollection"
FUNCTIONAL = "torchmetrics.functional."
"""Unlike the classes, these know nothing of the other ranks."""
