from ray import train, tune
from ray.train.torch import TorchTrainer
from ray.tune.integration.ray_train import TuneReportCallback


def train_func(config):
    train.report({"loss": config["lr"]})


def trial(config):
    run_config = train.RunConfig(callbacks=[TuneReportCallback()])
    TorchTrainer(train_func, train_loop_config=config, run_config=run_config).fit()


(result,) = tune.Tuner(trial, param_space={"lr": tune.grid_search([0.5])}).fit()
print("loss:", result.metrics["loss"])
