"""Transformers, with TRL and PEFT, which build on it, and Ray's bridge to it."""

from __future__ import annotations

from raylint.knowledge.library import (
    EVERY_GENERATOR,
    Hooks,
    Library,
    OwnLoop,
    Parameter,
    Role,
    in_order,
    members,
    under,
    words,
)

_TRL = in_order("SFT DPO GRPO Reward KTO ORPO CPO BCO RLOO OnlineDPO GKD PRM XPO NashMD")
TRAINERS = under("transformers", "Trainer() Seq2SeqTrainer()") | under(
    "trl", " ".join(f"{method}Trainer()" for method in _TRL)
)
TRAINER_STATE = "transformers.TrainerState()"
TRAINING_ARGUMENTS = "transformers.TrainingArguments()"
_ARGUMENTS = (
    TRAINING_ARGUMENTS,
    "transformers.Seq2SeqTrainingArguments()",
    *(f"trl.{method}Config()" for method in _TRL),
)
_LOOPS = members(TRAINERS, "train evaluate predict")
_IS_FIRST = "is_world_process_zero is_local_process_zero"
_PACKAGES = ("transformers", "trl", "peft")
_BRIDGE = "ray.train.huggingface.transformers"
PREPARE_TRAINER = f"{_BRIDGE}.prepare_trainer"
PREPARE_TRAINER_FROM = (2, 7)
TRAINER_CONSTRUCTORS = {name.removesuffix("()") for name in TRAINERS} | members(
    TRAINERS, "__init__"
)
ARGUMENT_CLASSES = frozenset(name.removesuffix("()") for name in _ARGUMENTS)
TRAINER_PARAMETERS = in_order("model args data_collator train_dataset eval_dataset")
"""In order, for the trainers of Transformers itself. Some of TRL's have more in between."""
MODEL_BUILDER = "model_init"
TRAINING_SUMMARY = in_order(
    "train_runtime train_samples_per_second train_steps_per_second total_flos train_loss epoch"
)
"""The keys of `train().metrics`."""
EVALUATION_SWITCHES = ("eval_strategy", "evaluation_strategy")

_CALLBACK_PARAMETERS = ("args", "state", "control")
_EVALUATION = in_order("get_eval_dataloader prediction_step on_prediction_step")
_TRAIN = Hooks(
    before=in_order("on_init_end get_train_dataloader create_optimizer on_train_begin"),
    repeated=(
        *in_order(
            "on_epoch_begin on_step_begin training_step compute_loss on_substep_end "
            "on_pre_optimizer_step on_optimizer_step on_step_end log on_log evaluate"
        ),
        *_EVALUATION,
        *in_order("on_evaluate _save_checkpoint save_model on_save on_epoch_end"),
    ),
    # The closing figures are logged too.
    after=in_order("log on_log on_train_end"),
    periodic=words("log on_log evaluate on_evaluate _save_checkpoint save_model on_save"),
)
_HOOKS = {
    "train": _TRAIN,
    "evaluate": Hooks((), _EVALUATION, in_order("log on_log on_evaluate")),
    "predict": Hooks((), _EVALUATION[1:], ("on_predict",)),
}
SAVE_STRATEGY, SAVE_STEPS, SAVE_HOOK = "save_strategy", "save_steps", "on_save"
LOGGED_LOSSES = words("loss eval_loss train_loss")
LOGGED = in_order(
    "loss grad_norm learning_rate epoch step eval_loss total_flos num_input_tokens_seen "
    "eval_* train_* test_*"
)
"""The keys that the plain trainers log. A `*` stands for what the metrics are called."""

LIBRARY = Library(
    packages=dict.fromkeys(_PACKAGES, Role.FRAMEWORK),
    aliases={module: module for module in (*_PACKAGES, _BRIDGE)},
    rank_attributes=members(_ARGUMENTS, "process_index local_process_index local_rank"),
    world_size_attributes=members(_ARGUMENTS, "world_size"),
    is_first_calls=members(TRAINERS, _IS_FIRST),
    is_first_attributes=members(_ARGUMENTS, "should_save should_log")
    | under(TRAINER_STATE, _IS_FIRST),
    sync_calls=_LOOPS | members(_ARGUMENTS, "main_process_first"),
    # A trainer seeds every generator as it is built.
    seeders=dict.fromkeys(TRAINER_CONSTRUCTORS, EVERY_GENERATOR),
    loops={
        f"{trainer}.{loop}": hooks._replace(callback_parameters=_CALLBACK_PARAMETERS)
        for trainer in TRAINERS
        for loop, hooks in _HOOKS.items()
    },
    report_callbacks={f"{_BRIDGE}.RayTrainReportCallback": "on_save"},
    checkpoint_files={f"{_BRIDGE}.RayTrainReportCallback": "checkpoint"},
    resuming_parameters=dict.fromkeys(
        members(TRAINERS, "train"), Parameter("resume_from_checkpoint", 0)
    ),
    module_classes=words(
        r"transformers\.(?!DataCollator|TF)(?:[^.]*(?:AutoModel|For)[^.]*|[^.]*Model)"
    ),
    model_makers=words(r"peft\.get_peft_model peft\.PeftModel\.from_pretrained"),
    attribute_types={
        **dict.fromkeys(members(TRAINERS, "state"), TRAINER_STATE),
        **dict.fromkeys(members(TRAINERS, "args"), TRAINING_ARGUMENTS),
    },
    gives_first_argument=under(_BRIDGE, "prepare_trainer"),
    gpu_sharing_trainers=under("ray.train", "TransformersTrainer HuggingFaceTrainer"),
    trainers=words("TransformersTrainer HuggingFaceTrainer"),
    own_loop_trainers=dict.fromkeys(
        under("ray.train", "TransformersTrainer HuggingFaceTrainer"),
        OwnLoop("trainer_init_per_worker", "trainer_init_config"),
    ),
    legacy_trainers=under("*", "TransformersTrainer HuggingFaceTrainer"),
    hub_readers={"from_pretrained": Parameter("pretrained_model_name_or_path", 0)},
    variable_readers=dict.fromkeys(
        words("HF_TOKEN HUGGING_FACE_HUB_TOKEN HF_HOME"), r"transformers\..*\.from_pretrained"
    ),
    command_line_parsers=dict.fromkeys(
        under("transformers.HfArgumentParser()", "parse_args parse_args_into_dataclasses"),
        Parameter("args", 0),
    ),
)
