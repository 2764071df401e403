import ray.data


def scale(batch):
    batch["id"] = batch["id"] * 2


print("rows:", len(ray.data.range(8).map_batches(scale).take_all()))
