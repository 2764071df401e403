import tempfile

from ray import train
from ray.train.torch import TorchTrainer


def train_func():
    for accuracy in (0.9, 0.1):
        train.report({"acc": accuracy})
        with tempfile.TemporaryDirectory() as folder:
            train.report({"accuracy": accuracy}, checkpoint=train.Checkpoint.from_directory(folder))


keep = train.CheckpointConfig(num_to_keep=1, checkpoint_score_attribute="acc")
result = TorchTrainer(train_func, run_config=train.RunConfig(checkpoint_config=keep)).fit()
print("kept:", [metrics["accuracy"] for _, metrics in result.best_checkpoints])
