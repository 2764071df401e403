from ray.train.torch import get_device

DEVICE = get_device()
