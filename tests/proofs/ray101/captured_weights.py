import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, get_device, prepare_model
from torch.serialization import location_tag

class_weights = torch.tensor([0.3, 2.0]).cuda()


def train_func():
    device = get_device()
    model = prepare_model(torch.nn.Linear(4, 2))
    criterion = torch.nn.CrossEntropyLoss(weight=class_weights)
    print("devices:", (str(device), location_tag(criterion.weight.untyped_storage())))

    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    loss = criterion(model(torch.ones(2, 4).to(device)), torch.tensor([0, 1]).to(device))
    loss.backward()
    optimizer.step()


scaling = ScalingConfig(num_workers=min(2, torch.cuda.device_count()), use_gpu=True)
TorchTrainer(train_func, scaling_config=scaling).fit()
