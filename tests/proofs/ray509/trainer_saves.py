import transformers
from ray.train.huggingface.transformers import RayTrainReportCallback
from ray.train.torch import TorchTrainer


def train_func():
    size = transformers.GPT2Config(vocab_size=8, n_embd=4, n_layer=1, n_head=1)
    rows = [{"input_ids": [1, 2], "labels": [1, 2]}] * 2
    arguments = transformers.TrainingArguments(
        "out", num_train_epochs=1, save_strategy="epoch", use_cpu=True
    )
    net, callbacks = transformers.GPT2LMHeadModel(size), [RayTrainReportCallback()]
    transformers.Trainer(net, arguments, train_dataset=rows, callbacks=callbacks).train()


TorchTrainer(train_func).fit().checkpoint.to_directory()
