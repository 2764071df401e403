import ray.train
from ray.train.torch import TorchTrainer
from transformers import BertConfig, BertForSequenceClassification, Trainer, TrainingArguments


def train_func():
    config = BertConfig(
        vocab_size=8, hidden_size=4, num_hidden_layers=1, num_attention_heads=1, intermediate_size=4
    )
    model = BertForSequenceClassification(config)
    args = TrainingArguments("out", max_steps=2, use_cpu=True, report_to="none", save_strategy="no")
    rows = [{"input_ids": [1, 2, 3], "labels": 0}] * 8
    trainer = Trainer(ray.train.torch.prepare_model(model), args, train_dataset=rows)
    print("steps:", trainer.train().global_step)


TorchTrainer(train_func, scaling_config=ray.train.ScalingConfig(num_workers=2)).fit()
