"""A Transformers `Trainer` is given Ray Data's batches, and cannot read them.

What `iter_torch_batches()` returns is a stream with no length. `prepare_trainer` teaches a
`Trainer` to read one; without it, training raises `object of type '_IterableFromIterator' has no
len()`. And since the length of an epoch is unknown, the `Trainer` raises `ValueError` as it is
built unless `max_steps` is set.

## Bad

```python
import ray.data
import ray.train
from ray.train.torch import TorchTrainer
from transformers import AutoModelForCausalLM, Trainer, TrainingArguments


def train_func():
    batches = ray.train.get_dataset_shard("train").iter_torch_batches(batch_size=8)
    model = AutoModelForCausalLM.from_pretrained("gpt2")
    trainer = Trainer(model, TrainingArguments(max_steps=1000), train_dataset=batches)
    trainer.train()


TorchTrainer(train_func, datasets={"train": ray.data.read_parquet("s3://bucket/tokens")}).fit()
```

## Good

```python
import ray.data
import ray.train
from ray.train.huggingface.transformers import prepare_trainer
from ray.train.torch import TorchTrainer
from transformers import AutoModelForCausalLM, Trainer, TrainingArguments


def train_func():
    batches = ray.train.get_dataset_shard("train").iter_torch_batches(batch_size=8)
    model = AutoModelForCausalLM.from_pretrained("gpt2")
    trainer = Trainer(model, TrainingArguments(max_steps=1000), train_dataset=batches)
    trainer = prepare_trainer(trainer)
    trainer.train()


TorchTrainer(train_func, datasets={"train": ray.data.read_parquet("s3://bucket/tokens")}).fit()
```

## Fix

Safe: the new trainer is given to `prepare_trainer`, which changes nothing for other datasets. Only
you know the number of steps, so a missing `max_steps` has no fix. Nor has a shard that is passed
whole, without `iter_torch_batches()`.

## Limits

It covers TRL's trainers, and evaluation sets. It is silent where the training arguments are not
fully known, for a trainer with its own `get_train_dataloader`, for one that is handed to code that
is not followed, and before Ray 2.7.
"""

from functools import partial

import libcst as cst

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.order import calls_before
from raylint.analysis.queries.unseen import has_escaped, may_hide
from raylint.analysis.trace.defaults import is_commanded, is_stated
from raylint.analysis.trace.logic import Formula
from raylint.analysis.trace.members import own_method
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import (
    NONE,
    Const,
    Dict,
    Obj,
    Value,
    default_of,
    fixed,
    options_of,
)
from raylint.findings import Fix
from raylint.fixing.editor import CannotFix, Editor
from raylint.fixing.imports import name_for
from raylint.knowledge.libraries.ray import SHARD
from raylint.knowledge.libraries.transformers import (
    EVALUATION_SWITCHES,
    PREPARE_TRAINER,
    PREPARE_TRAINER_FROM,
    TRAINER_CONSTRUCTORS,
)
from raylint.knowledge.ray_data import ITERATING_CALLS
from raylint.rules.base import Rule
from raylint.rules.frameworks.hugging_face import given, loops_of, option, trainer_of
from raylint.source.parsing import Site

_LOADER_METHODS = {"train_dataset": "get_train_dataloader", "eval_dataset": "get_eval_dataloader"}


class TransformersRayData(Rule):
    code = "RAY803"
    sides = Side.ANY
    covers_unknown_jobs = True

    def applies(self) -> bool:
        has_its_own_loop = self.run.job is not None and self.run.job.has_its_own_loop
        return self.target.since(*PREPARE_TRAINER_FROM) and not has_its_own_loop

    def on_call(self, call: Call) -> None:
        if call.name not in TRAINER_CONSTRUCTORS:
            return
        is_reported = False
        for parameter, method in _LOADER_METHODS.items():
            if _overrides(trainer_of(call), method):
                continue
            for path, stream in self._streams(given(call, parameter), call.path):
                if parameter == "train_dataset":
                    self._check_steps(call, path, stream)
                is_reported = is_reported or self._check_reading(call, parameter, path, stream)

    def _streams(self, value: Value | None, path: Formula) -> list[tuple[Formula, Value]]:
        found: list[tuple[Formula, Value]] = []
        for gate, each in cases_of(self.run, value, path):
            if type(each) is Dict:
                found += (s for item in each.slots.values() for s in self._streams(item, gate))
            elif each.type_name == SHARD or (each.made_by and each.made_by.name in ITERATING_CALLS):
                found.append((gate, each))
        return found

    def _check_steps(self, call: Call, path: Formula, stream: Value) -> None:
        cases = cases_of(self.run, given(call, "args") or NONE, path)
        steps = [
            each
            for gate, arguments in cases
            for _, each in cases_of(self.run, option(arguments, "max_steps") or Const(-1), gate)
        ]
        if not steps or not all(map(_is_unlimited, steps)):
            return
        arguments = cases[0][1]
        if any(_may_change(earlier, arguments) for earlier in calls_before(self.run, call)):
            return
        is_certain = all(type(each) is Const or is_commanded(each) for each in steps)
        by_default = "" if is_certain else " by default"
        site = arguments.site if type(arguments) is Obj else None
        self.report(
            site or call.argument_site("train_dataset", 3) or call.site,
            f"max_steps is not set{by_default}, and Ray Data's batches have no length, so the "
            "Trainer raises ValueError; set max_steps to the epochs times the rows, divided by "
            "the rows that all workers take in one step",
            causes=[(stream.site, "the training set comes from here")],
            rests_on=steps,
        )

    def _check_reading(self, call: Call, parameter: str, path: Formula, stream: Value) -> bool:
        trainer, logic = trainer_of(call), self.run.logic
        loops = (each for each in loops_of(self.run, call) if logic.possible(each.path, path))
        loop = next((each for each in loops if _reads(call, each, parameter)), None)
        if (
            loop is None
            or has_escaped(self.run, [trainer])
            or may_hide(self.run, "prepare_trainer")
        ):
            return False
        with self.run.at(loop):
            if _overrides(trainer, _LOADER_METHODS[parameter]):
                return False
        site = trainer.site or call.site
        causes = [(stream.site, f"its {parameter} comes from here"), (loop.site, "this raises")]
        if stream.type_name == SHARD:
            message = (
                f"the Trainer's {parameter} is a shard, which it cannot read, so {loop.method}() "
                "raises TypeError; give it the shard's iter_torch_batches(batch_size=...), and "
                "pass the Trainer to prepare_trainer()"
            )
            self.report(site, message, causes=causes)
            return True
        earlier = (each for each in calls_before(self.run, loop) if each.name == PREPARE_TRAINER)
        if any(trainer in options_of(each.args.first) for each in earlier):
            return False
        is_batched = stream.made_by is not None and stream.made_by.method == "iter_torch_batches"
        self.report(
            site,
            f"the Trainer cannot read Ray Data's batches as it is, so {loop.method}() raises "
            "TypeError; pass it to ray.train.huggingface.transformers.prepare_trainer() first",
            causes=causes,
            fix=partial(_prepare, site, is_batched),
        )
        return True


def _overrides(trainer: Value, method: str) -> bool:
    return bool(own_method(trainer, method)) or (type(trainer) is Obj and method in trainer.slots)


def _is_unlimited(steps: Value) -> bool:
    number = fixed(default_of(steps))
    return is_stated(steps) and type(number) is int and number <= 0


def _may_change(call: Call, arguments: Value) -> bool:
    """For a call that is not followed, such as `set_training`."""
    if call.receiver is arguments:
        return call.method.startswith("set_")
    is_harmless = call.name.startswith(
        ("builtins.", "logging.", "pprint.", "transformers.", "trl.")
    )
    is_outside = bool(call.name or call.method)
    return (
        is_outside and not is_harmless and type(arguments) is Obj and arguments in call.args.values
    )


def _reads(construction: Call, loop: Call, parameter: str) -> bool:
    if parameter == "train_dataset":
        return loop.method == "train"
    if loop.method == "evaluate":
        return loop.args.get("eval_dataset", 0) is None
    switches = (option(given(construction, "args"), name) for name in EVALUATION_SWITCHES)
    return loop.method == "train" and any(
        fixed(each, "no") not in ("no", None) for each in switches
    )


def _prepare(site: Site, is_batched: bool, editor: Editor) -> Fix:
    node, statement = site.node, site.file.parent(site.node)
    if not isinstance(node, cst.Call):
        raise CannotFix
    prepare = name_for(editor, PREPARE_TRAINER, node)
    targets = statement.targets if isinstance(statement, cst.Assign) else ()
    line = site.file.parent(statement) if statement is not None else None
    is_own_line = isinstance(line, cst.SimpleStatementLine) and len(line.body) == 1
    if statement and is_own_line and len(targets) == 1 and type(targets[0].target) is cst.Name:
        name = targets[0].target.value
        editor.insert_after(statement, f"{name} = {prepare}({name})")
    else:
        editor.wrap(node, f"{prepare}(", ")")
    if not is_batched:
        editor.doubt("the Trainer takes each item for a batch of tensors")
    return editor.safe("prepare the Trainer")
