import tempfile

import torch
from ray.train import Checkpoint, get_checkpoint
from ray.train.torch import TorchTrainer


def train_func():
    net = torch.nn.Linear(1, 1, bias=False)
    net.load_state_dict(torch.load(f"{get_checkpoint().path}/model.pt"))
    print("weight:", net.weight.item())


folder = tempfile.mkdtemp()
torch.save({"weight": torch.tensor([[7.0]])}, f"{folder}/model.pt")
TorchTrainer(train_func, resume_from_checkpoint=Checkpoint(folder)).fit()
