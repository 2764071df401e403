import ray
from fitting import loop
from ray import air
from ray.train.torch import TorchCheckpoint, TorchTrainer

trainer = TorchTrainer(
    loop.fit,
    train_loop_config={"epochs": 3},
    scaling_config=air.ScalingConfig(num_workers=2, trainer_resources={"CPU": 0}),
    datasets={"train": ray.data.range(8), "valid": ray.data.range(6)},
)
result = trainer.fit()
print("last:", (result.metrics["training_iteration"], result.metrics["held_out"]))
print("losses:", [round(loss, 4) for loss in result.metrics_dataframe["loss"]])
print("epochs:", result.config["train_loop_config"]["epochs"])

reopened = air.Checkpoint.from_uri(result.checkpoint.uri)
model = TorchCheckpoint.from_checkpoint(reopened).get_model(loop.new_model())
print("weight:", round(model.weight.item(), 4))
print("names:", sorted(result.checkpoint.to_dict()["model"]))
