from ray.train import RunConfig
from ray.tune.logger import CSVLoggerCallback

RunConfig(callbacks=[CSVLoggerCallback()])
