from ray import tune


def objective(config):
    tune.report(score=config["x"])


best = tune.run(objective, config={"x": 3}, metric="score", mode="max").best_result
print("score:", best["score"])
