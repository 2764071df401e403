import ray.data
import ray.train

print(list(ray.data.range(4).iter_torch_batches(batch_size=2)))
