import ray.data
import ray.train

print(list(ray.data.range(4).to_torch(batch_size=2)))
