from dataclasses import dataclass

import torch


@dataclass
class Meter:
    total: torch.Tensor = torch.zeros(1)


training, validation = Meter(), Meter()
training.total += 5
print("validation total:", validation.total.item())
