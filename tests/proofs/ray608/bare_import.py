import ray

ray.init()
print(ray.train.ScalingConfig(num_workers=2).num_workers)
