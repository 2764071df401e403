"""Transformers, with TRL and PEFT, which build on it, and Ray's bridge to it."""

from __future__ import annotations

from raylint.knowledge.library import EVERY_GENERATOR, Hooks, Library, Role, members, under, words

TRAINERS = under("transformers", "Trainer() Seq2SeqTrainer()") | under(
    "trl", "SFTTrainer() DPOTrainer() GRPOTrainer()"
)
TRAINER_STATE = "transformers.TrainerState()"
TRAINING_ARGUMENTS = "transformers.TrainingArguments()"
_ARGUMENTS = (TRAINING_ARGUMENTS, "transformers.Seq2SeqTrainingArguments()")
_LOOPS = members(TRAINERS, "train evaluate predict")
_IS_FIRST = "is_world_process_zero is_local_process_zero"
_PACKAGES = ("transformers", "trl", "peft")
_BRIDGE = "ray.train.huggingface.transformers"

HOOKS = Hooks(
    once=("create_optimizer", "get_train_dataloader", "get_eval_dataloader"),
    repeated=words(
        "training_step compute_loss prediction_step log evaluate _save_checkpoint save_model"
    ),
    callback_parameters=("args", "state", "control"),
)

LIBRARY = Library(
    packages=dict.fromkeys(_PACKAGES, Role.FRAMEWORK),
    aliases={module: module for module in (*_PACKAGES, _BRIDGE)},
    rank_attributes=members(_ARGUMENTS, "process_index local_process_index local_rank"),
    world_size_attributes=members(_ARGUMENTS, "world_size"),
    is_first_calls=members(TRAINERS, _IS_FIRST),
    is_first_attributes=members(_ARGUMENTS, "should_save should_log")
    | under(TRAINER_STATE, _IS_FIRST),
    sync_calls=_LOOPS,
    # A trainer seeds every generator as it is built.
    seeders=dict.fromkeys(
        {name.removesuffix("()") for name in TRAINERS} | members(TRAINERS, "__init__"),
        EVERY_GENERATOR,
    ),
    loops=dict.fromkeys(_LOOPS, HOOKS),
    module_classes=words(
        r"transformers\.(?!DataCollator|TF)(?:[^.]*(?:AutoModel|For)[^.]*|[^.]*Model)"
    ),
    model_makers=words(r"peft\.get_peft_model peft\.PeftModel\.from_pretrained"),
    attribute_types={
        **dict.fromkeys(members(TRAINERS, "state"), TRAINER_STATE),
        **dict.fromkeys(members(TRAINERS, "args"), TRAINING_ARGUMENTS),
    },
    gives_first_argument=under(_BRIDGE, "prepare_trainer"),
    legacy_trainers=under("*", "TransformersTrainer HuggingFaceTrainer"),
)
