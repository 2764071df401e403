import ray.data
import ray.train

print(list(ray.data.range(4).iter_batches(prefetch_blocks=2)))
