import os

from ray.train.torch import TorchTrainer

print(TorchTrainer.can_restore(os.path.abspath("runs/demo")))
