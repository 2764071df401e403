from ray.train import Checkpoint

print(Checkpoint.from_dict({"epoch": 1}))
