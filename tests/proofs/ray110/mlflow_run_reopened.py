import os

import mlflow
from ray.train.torch import TorchTrainer


def train_func(config):
    mlflow.set_tracking_uri(config["store"])
    mlflow.start_run(run_id=config["run"])
    mlflow.log_metric("loss", 0.5)


store = "file://" + os.path.abspath("runs")
mlflow.set_tracking_uri(store)
with mlflow.start_run() as run:
    TorchTrainer(train_func, train_loop_config={"store": store, "run": run.info.run_id}).fit()
print("logged:", list(mlflow.get_run(run.info.run_id).data.metrics))
