import ray.train.torch

print(ray.train.torch.prepare_dataloader)
