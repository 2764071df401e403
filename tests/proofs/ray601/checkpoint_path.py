from ray.train import Checkpoint

print(Checkpoint.from_directory("/data/model").path)
