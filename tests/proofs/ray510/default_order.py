import tempfile

import torch
from ray.train import Checkpoint, CheckpointConfig, RunConfig, report
from ray.train.torch import TorchTrainer


def train_func():
    for guess in (2.0, 1.0, 3.0):
        loss = torch.nn.functional.mse_loss(torch.tensor(guess), torch.tensor(0.0))
        with tempfile.TemporaryDirectory() as folder:
            report({"mse": loss.item()}, checkpoint=Checkpoint.from_directory(folder))


keep = CheckpointConfig(num_to_keep=1, checkpoint_score_attribute="mse")
result = TorchTrainer(train_func, run_config=RunConfig(checkpoint_config=keep)).fit()
print("kept:", [metrics["mse"] for _, metrics in result.best_checkpoints])
