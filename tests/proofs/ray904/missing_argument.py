import ray.data


def scale(batch, factor):
    return {"id": batch["id"] * factor}


print("rows:", len(ray.data.range(8).map_batches(scale).take_all()))
