import ray.data

rows = ray.data.range(8).map_batches(lambda frame: frame[frame["id"] > 4])
print("rows:", len(rows.take_all()))
