"""XGBoost, and Ray's bridge to it."""

from __future__ import annotations

from raylint.knowledge.library import Booster, Library, Parameter, Role, under, words

LIBRARY = Library(
    packages={"xgboost": Role.FRAMEWORK},
    star_exports=under("ray.train.xgboost", "XGBoostTrainer RayTrainReportCallback"),
    checkpoint_files={
        "ray.train.xgboost.RayTrainReportCallback": "model.ubj",
        "ray.tune.integration.xgboost.TuneReportCheckpointCallback": "model.ubj",
    },
    resuming_parameters={"xgboost.train": Parameter("xgb_model", 10)},
    trainers=words("XGBoostTrainer"),
    rank_calls=words("xgboost.collective.get_rank"),
    callback_hooks=words("after_iteration after_training"),
    single_gpu_calls=words("xgboost.train ray.train.XGBoostTrainer"),
    file_writers={"xgboost.train().save_model": Parameter("fname", 0)},
    file_readers={"xgboost.DMatrix": Parameter("data", 0)},
    cpu_defaults=dict.fromkeys(
        words("xgboost.train ray.train.XGBoostTrainer"),
        Booster("XGBoost", ("device", "tree_method", "gpu_id", "updater"), "cuda"),
    ),
)
