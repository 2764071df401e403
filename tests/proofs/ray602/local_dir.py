import os

from ray.train import RunConfig

print(RunConfig(local_dir=os.path.abspath("runs")).storage_path)
