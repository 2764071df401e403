import torch
from ray import tune


def objective(config):
    loss = torch.nn.functional.mse_loss(torch.tensor(config["guess"]), torch.tensor(0.0))
    tune.report({"mse": loss.item()})


search = tune.TuneConfig(metric="mse", mode="max")
grid = tune.Tuner(
    objective, param_space={"guess": tune.grid_search([1.0, 3.0])}, tune_config=search
).fit()
print("best:", grid.get_best_result().metrics["mse"])
