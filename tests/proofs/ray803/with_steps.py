import numpy as np
import ray.data
import ray.train
from ray.train.torch import TorchTrainer
from ray.train.huggingface.transformers import prepare_trainer
from transformers import BertConfig, BertForSequenceClassification, Trainer, TrainingArguments


def train_func():
    config = BertConfig(
        vocab_size=8, hidden_size=4, num_hidden_layers=1, num_attention_heads=1, intermediate_size=4
    )
    model = BertForSequenceClassification(config)
    args = TrainingArguments("out", max_steps=2, use_cpu=True, report_to="none", save_strategy="no")
    batches = ray.train.get_dataset_shard("train").iter_torch_batches(batch_size=2)
    trainer = Trainer(model, args, train_dataset=batches)
    trainer = prepare_trainer(trainer)
    print("steps:", trainer.train().global_step)


rows = ray.data.from_items([{"input_ids": np.array([1, 2, 3]), "labels": 0}] * 8)
TorchTrainer(train_func, datasets={"train": rows}).fit()
