import ray.data
import torch
import transformers
from ray.train import ScalingConfig, get_dataset_shard
from ray.train.torch import TorchTrainer
from ray.train.huggingface.transformers import prepare_trainer


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(()))

    def forward(self, id):
        print("row:", id.item())
        return {"loss": (self.weight * id).sum()}


def train_func():
    rows = get_dataset_shard("train").iter_torch_batches(batch_size=1)
    arguments = transformers.TrainingArguments(
        "out",
        per_device_train_batch_size=1,
        max_steps=4,
        use_cpu=True,
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    trainer = transformers.Trainer(Net(), arguments, train_dataset=rows)
    prepare_trainer(trainer).train()


TorchTrainer(
    train_func, scaling_config=ScalingConfig(num_workers=2), datasets={"train": ray.data.range(8)}
).fit()
