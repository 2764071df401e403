from ray.train import RunConfig

print(RunConfig(name="demo", verbose=1).name)
