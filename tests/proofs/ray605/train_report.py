from ray import train, tune


def objective(config):
    train.report({"loss": 0.25})


(result,) = tune.Tuner(objective).fit()
print("error:", repr(str(result.error)))
print("loss:", result.metrics.get("loss"))
