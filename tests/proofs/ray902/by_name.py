import ray.data

for batch in ray.data.from_items([{"x": 7, "y": 1}]).iter_torch_batches():
    print("x:", batch["x"].tolist())
