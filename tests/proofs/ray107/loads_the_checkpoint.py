import tempfile

import torch
from ray.train import Checkpoint, report
from ray.train.torch import TorchTrainer

model = torch.nn.Linear(1, 1, bias=False)
torch.nn.init.zeros_(model.weight)


def train_func():
    optimizer = torch.optim.SGD(model.parameters(), lr=1.0)
    (-model(torch.ones(1))).sum().backward()
    optimizer.step()
    print("worker predicts:", model(torch.ones(1)).item())
    with tempfile.TemporaryDirectory() as folder:
        torch.save(model.state_dict(), f"{folder}/weights.pt")
        report({}, checkpoint=Checkpoint.from_directory(folder))


result = TorchTrainer(train_func).fit()
model.load_state_dict(torch.load(f"{result.checkpoint.path}/weights.pt"))
print("driver predicts:", model(torch.ones(1)).item())
