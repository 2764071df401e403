import ray.data

rows = ray.data.range(8)
rows = rows.filter(lambda row: row["id"] > 4)
print("rows:", len(rows.take_all()))
