from ray import tune


class Stepwise(tune.Trainable):
    def setup(self, config, depth):
        self.depth = depth

    def step(self):
        return {"done": True}


results = tune.Tuner(Stepwise).fit()
if results.errors:
    raise results.errors[0]
