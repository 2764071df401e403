import ray.data

for x, y in ray.data.from_items([{"x": 7, "y": 1}]).iter_torch_batches():
    print("x:", [x])
