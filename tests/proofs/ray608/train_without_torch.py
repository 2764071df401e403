import ray.train

print(ray.train.torch.TorchConfig(backend="gloo"))
