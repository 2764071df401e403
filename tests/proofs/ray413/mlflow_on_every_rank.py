import tempfile
import mlflow
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer


def train_func():
    with tempfile.TemporaryDirectory() as folder:
        mlflow.set_tracking_uri(f"file:{folder}/runs")
        with mlflow.start_run() as run:
            print("run:", run.info.run_id)


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
