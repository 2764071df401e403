"""LightGBM, and Ray's bridge to it."""

from __future__ import annotations

from raylint.knowledge.library import Booster, Library, Parameter, Role, under, words

LIBRARY = Library(
    packages={"lightgbm": Role.FRAMEWORK},
    star_exports=under("ray.train.lightgbm", "LightGBMTrainer RayTrainReportCallback"),
    trainers=words("LightGBMTrainer"),
    file_writers={"lightgbm.train().save_model": Parameter("filename", 0)},
    file_readers={"lightgbm.Dataset": Parameter("data", 0)},
    cpu_defaults=dict.fromkeys(
        words("lightgbm.train ray.train.LightGBMTrainer"),
        Booster("LightGBM", ("device_type", "device"), "gpu"),
    ),
)
