import lightgbm
import ray.data
import ray.train
from ray.train.lightgbm import LightGBMTrainer


def train_func():
    frame = ray.train.get_dataset_shard("train").materialize().to_pandas()
    digits = frame["id"].to_numpy(dtype=float) % 10
    rows = lightgbm.Dataset(digits.reshape(-1, 1), label=digits)
    model = lightgbm.train({"num_threads": 1, "verbose": -1, "tree_learner": "data"}, rows, 1)
    print("rows:", model.dump_model()["tree_info"][0]["tree_structure"]["internal_count"])


LightGBMTrainer(
    train_func,
    datasets={"train": ray.data.range(400)},
    scaling_config=ray.train.ScalingConfig(num_workers=2),
).fit()
