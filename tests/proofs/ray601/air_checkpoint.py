from ray.air import Checkpoint

print(Checkpoint.from_directory("/data/model"))
