from ray import tune

losses = []


def objective(config):
    losses.append(0.25)
    print("worker has:", losses)


tune.Tuner(objective).fit()
print("driver has:", losses)
