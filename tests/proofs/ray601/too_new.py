from ray import tune

print(tune.RunConfig(name="search").name)
