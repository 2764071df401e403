import ray.data


def is_large(row):
    row["id"] > 4


print("rows:", len(ray.data.range(8).filter(is_large).take_all()))
