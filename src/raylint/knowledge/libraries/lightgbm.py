"""LightGBM, and Ray's bridge to it."""

from __future__ import annotations

from raylint.knowledge.library import Booster, Library, Parameter, Role, in_order, under, words

TRAIN = "lightgbm.train"
LIGHTGBM_TRAINER = "ray.train.LightGBMTrainer"
NETWORK_PARAMS = {
    (2, 44): "ray.train.lightgbm.get_network_params",
    (2, 10): "ray.train.lightgbm.v2.get_network_params",
}
"""Its best name, by the first Ray that has it."""
NETWORK_CALLS = frozenset(
    {*NETWORK_PARAMS.values(), "ray.train.lightgbm.config.get_network_params"}
)
NETWORK_KEYS = in_order("num_machines local_listen_port machines")
MACHINE_KEYS = words(
    "machines workers nodes machine_list_filename machine_list_file machine_list mlist"
)
"""Each tells LightGBM where the other machines are."""
LEARNER_KEYS = in_order("tree_learner tree tree_type tree_learner_type")
"""The first that is given counts."""
WHOLE_DATA_LEARNERS = words("serial feature feature_parallel")
"""These expect every machine to hold all the rows."""

LIBRARY = Library(
    packages={"lightgbm": Role.FRAMEWORK},
    star_exports=under("ray.train.lightgbm", "LightGBMTrainer RayTrainReportCallback"),
    aliases=dict.fromkeys(under("lightgbm", "engine basic"), "lightgbm"),
    checkpoint_files={
        "ray.train.lightgbm.RayTrainReportCallback": "model.txt",
        "ray.tune.integration.lightgbm.TuneReportCheckpointCallback": "model.txt",
    },
    resuming_parameters={"lightgbm.train": Parameter("init_model", 6)},
    trainers=words("LightGBMTrainer"),
    leaving_dicts_alone=under("lightgbm", "train cv Dataset"),
    file_writers={"lightgbm.train().save_model": Parameter("filename", 0)},
    file_readers={"lightgbm.Dataset": Parameter("data", 0)},
    cpu_defaults=dict.fromkeys(
        words("lightgbm.train ray.train.LightGBMTrainer"),
        Booster("LightGBM", ("device_type", "device"), "gpu"),
    ),
)
