import os
import tempfile

import torch
from ray import train
from ray.air import Checkpoint, session
from ray.air.config import CheckpointConfig, FailureConfig, RunConfig, ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model


def train_func(config):
    rank = session.get_world_rank()
    print("rank:", rank)
    torch.manual_seed(0)
    model = prepare_model(torch.nn.Linear(2, 1))
    optimizer = torch.optim.SGD(model.parameters(), lr=config["lr"])
    rows = torch.arange(16.0).reshape(8, 2)[rank :: session.get_world_size()] / 16
    for epoch in range(3):
        loss = torch.nn.functional.mse_loss(model(rows), rows.sum(dim=1, keepdim=True))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        with tempfile.TemporaryDirectory() as folder:
            checkpoint = None
            if rank == 0:
                torch.save(model.module.state_dict(), os.path.join(folder, "model.pt"))
                checkpoint = train.Checkpoint.from_directory(folder)
            session.report({"epoch": epoch, "loss": loss.item()}, checkpoint=checkpoint)


def weights_in(checkpoint: Checkpoint):
    with checkpoint.as_directory() as folder:
        state = torch.load(os.path.join(folder, "model.pt"))
    return {name: tensor.tolist() for name, tensor in state.items()}


result = TorchTrainer(
    train_func,
    train_loop_config={"lr": 0.1},
    scaling_config=ScalingConfig(num_workers=2),
    run_config=RunConfig(
        name="line",
        local_dir=os.path.abspath("runs"),
        verbose=0,
        log_to_file=False,
        checkpoint_config=CheckpointConfig(num_to_keep=1),
        failure_config=FailureConfig(max_failures=0),
    ),
).fit()
print("metrics:", (result.metrics["epoch"], result.metrics["loss"]))
print("checkpoint:", weights_in(result.checkpoint))
