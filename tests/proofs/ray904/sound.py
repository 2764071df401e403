import ray.data


def scale(batch, factor):
    return {"id": batch["id"] * factor}


def is_large(row):
    return row["id"] > 8


rows = ray.data.range(8).map_batches(scale, fn_kwargs={"factor": 2}).filter(is_large)
print("rows:", len(rows.take_all()))
