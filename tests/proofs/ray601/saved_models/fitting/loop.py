import torch
from ray.air import session
from ray.train.torch import TorchCheckpoint, prepare_model


def new_model():
    torch.manual_seed(0)
    return torch.nn.Linear(1, 1)


def count(name):
    batches = session.get_dataset_shard(name).iter_batches(batch_size=2, prefetch_blocks=0)
    return sum(len(batch["id"]) for batch in batches)


def fit(config):
    model = prepare_model(new_model())
    optimizer = torch.optim.SGD(model.parameters(), lr=0.25)
    for epoch in range(config["epochs"]):
        loss = (model(torch.ones(1, 1)) - 4).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        saved = TorchCheckpoint.from_state_dict(model.state_dict()) if epoch == 1 else None
        session.report({"loss": loss.item(), "held_out": count("valid")}, checkpoint=saved)
