"""TensorFlow and Keras."""

from __future__ import annotations

from raylint.knowledge.library import Library, Role, words

LIBRARY = Library(
    packages=dict.fromkeys(("tensorflow", "keras"), Role.FRAMEWORK),
    star_exports=words("ray.train.tensorflow.TensorflowTrainer"),
    trainers=words("TensorflowTrainer"),
)
