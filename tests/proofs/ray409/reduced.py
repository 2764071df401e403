import tempfile
import torch
import torch.distributed as dist
from ray.train import Checkpoint, CheckpointConfig, RunConfig, ScalingConfig, report
from ray.train.torch import TorchTrainer, prepare_data_loader
from torch.utils.data import DataLoader


def train_func():
    # The best guess is 3 for rank 0's row, and 1 for both rows.
    held_out = prepare_data_loader(DataLoader(torch.tensor([3.0, -1.0])))
    for epoch in range(4):
        loss = sum((target - epoch).square().sum() for target in held_out)
        dist.all_reduce(loss)
        with tempfile.TemporaryDirectory() as folder:
            report(
                {"loss": loss.item(), "epoch": epoch}, checkpoint=Checkpoint.from_directory(folder)
            )


keep_best = CheckpointConfig(
    num_to_keep=1, checkpoint_score_attribute="loss", checkpoint_score_order="min"
)
result = TorchTrainer(
    train_func,
    scaling_config=ScalingConfig(num_workers=2),
    run_config=RunConfig(checkpoint_config=keep_best),
).fit()
print("best epoch:", min(result.best_checkpoints, key=lambda kept: kept[1]["loss"])[1]["epoch"])
