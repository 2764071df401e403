import faulthandler

import ray
from ray import tune


def objective(config):
    print("started:", bool(ray.data.range(4).take_all()))


# Nothing in Ray would end the wait.
faulthandler.dump_traceback_later(60, exit=True)
tune.run(objective, num_samples=2, max_concurrent_trials=1, storage_path="/mnt/runs")
