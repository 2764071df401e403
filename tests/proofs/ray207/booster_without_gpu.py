import json

import numpy as np
import ray
import xgboost
from ray.train import ScalingConfig
from ray.train.torch import get_device
from ray.train.xgboost import XGBoostTrainer


def train_func():
    booster = xgboost.train({"tree_method": "hist"}, xgboost.DMatrix(np.eye(4), label=np.ones(4)))
    print("given:", get_device())
    print("reserved:", len(ray.get_gpu_ids()))
    print("used:", json.loads(booster.save_config())["learner"]["generic_param"]["device"])


XGBoostTrainer(train_func, scaling_config=ScalingConfig(use_gpu=False)).fit()
