"""Each worker trains LightGBM alone, on its own shard.

Ray starts the workers, but LightGBM joins them only if its parameters say where they are, which
`get_network_params()` supplies, and ask for a `tree_learner` that shares the work: `"data"` or
`"voting"`. If either is missing, each worker builds a model of its own without a warning, and the
one that is kept has seen a single shard.

## Bad

```python
import lightgbm
import ray.data
import ray.train
from ray.train.lightgbm import LightGBMTrainer


def train_func():
    frame = ray.train.get_dataset_shard("train").materialize().to_pandas()
    rows = lightgbm.Dataset(frame.drop(columns="price"), frame["price"])
    lightgbm.train({"objective": "regression"}, rows)


LightGBMTrainer(
    train_func,
    datasets={"train": ray.data.read_parquet("s3://bucket/houses")},
    scaling_config=ray.train.ScalingConfig(num_workers=4),
).fit()
```

## Good

```python
import lightgbm
import ray.data
import ray.train
from ray.train.lightgbm import LightGBMTrainer, get_network_params


def train_func():
    frame = ray.train.get_dataset_shard("train").materialize().to_pandas()
    rows = lightgbm.Dataset(frame.drop(columns="price"), frame["price"])
    params = {"objective": "regression", "tree_learner": "data", **get_network_params()}
    lightgbm.train(params, rows)


LightGBMTrainer(
    train_func,
    datasets={"train": ray.data.read_parquet("s3://bucket/houses")},
    scaling_config=ray.train.ScalingConfig(num_workers=4),
).fit()
```

## Fix

Unsafe, since it changes the model and makes the workers wait for one another: what is missing is
added to the parameters of this call. There is none under another trainer than `LightGBMTrainer`,
if only some ranks train, or if a condition chooses among parameters that lack different things.

## Limits

It is silent where the parameters are not fully known, where the rows do not come from a split
shard, in Tune trials, and for a `LightGBMTrainer` without a train function. Where a condition
chooses among several dicts, each must lack something.
"""

from functools import partial
from typing import NamedTuple

import libcst as cst

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.ranks import lanes_reaching, with_several_workers
from raylint.analysis.trace.defaults import is_commanded, is_stated
from raylint.analysis.trace.logic import FALSE, LANES, Formula
from raylint.analysis.trace.provenance import ingredients
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How, Slot
from raylint.analysis.trace.values import Const, Dict, Obj, Unknown, Value, default_of, fixed
from raylint.findings import Fix
from raylint.fixing.editor import CannotFix, Editor
from raylint.fixing.imports import name_for
from raylint.knowledge.libraries import lightgbm as known
from raylint.rules.base import Cause, Rule


class _Lack(NamedTuple):
    params: Dict
    has_network: bool
    learners: list[Value] | None
    """None if the one that is asked for is right."""


class LightgbmNotDistributed(Rule):
    code = "RAY805"

    def applies(self) -> bool:
        return self.job.has_several_workers

    def on_call(self, call: Call) -> None:
        path = with_several_workers(self.run, call) if call.name == known.TRAIN else FALSE
        shard = _split_shard(call.args.get("train_set", 1)) if path != FALSE else None
        cases = cases_of(self.run, call.args.get("params", 0), path)
        lacks = [lack for gate, params in cases if (lack := self._lack(params, gate))]
        # Parameters that are right in one arm may be wrong only where one worker trains.
        if shard is not None and lacks and len(lacks) == len(cases):
            self._report(call, shard, lacks)

    def _lack(self, params: Value, path: Formula) -> _Lack | None:
        if type(params) is not Dict or not params.is_known_by_default:
            return None
        has_network = any(self._entry(params, key, path) for key in known.MACHINE_KEYS)
        key = next((k for k in known.LEARNER_KEYS if self._entry(params, k, path)), None)
        learners = self._entry(params, key, path) if key else []
        lacks_learner = all(map(_needs_all_rows, learners))
        if lacks_learner or not has_network:
            return _Lack(params, has_network, learners if lacks_learner else None)
        return None

    def _entry(self, params: Dict, key: str, path: Formula) -> list[Value]:
        return [each for _, each in cases_of(self.run, params.slots.get(key), path)]

    def _report(self, call: Call, shard: Obj, lacks: list[_Lack]) -> None:
        params, has_network = lacks[0].params, all(each.has_network for each in lacks)
        wrong = [each.learners for each in lacks if each.learners is not None]
        learners = [learner for each in wrong for learner in each] if wrong else None
        is_alike = len({(each.has_network, each.learners is None) for each in lacks}) == 1
        lacking = [] if has_network else ["the other workers' addresses"]
        adding = [] if has_network else ["**get_network_params()"]
        if learners is not None:
            lacking.append("a tree_learner for split data")
            adding.insert(0, '"tree_learner": "data"')
        is_fixed = params.is_fully_known and all(
            type(each) is Const or is_commanded(each) for each in learners or ()
        )
        is_joined = self.job.call is not None and self.job.call.name.startswith(
            known.LIGHTGBM_TRAINER
        )
        remedy = (
            f"add {', '.join(adding)} to them{'' if is_joined else ', under a LightGBMTrainer'}"
        )
        lacked = (" and " if is_alike else " or ").join(lacking)
        causes: list[Cause] = [(shard.site, "each worker gets only its share here")]
        causes.append((params.origin, "the parameters are set here"))
        self.report(
            call.site,
            f"{'' if is_fixed else 'by default '}the parameters lack {lacked}, so "
            f"each worker trains alone and the model sees one shard; {remedy}",
            causes=causes,
            fix=partial(self._add, call, not has_network, learners is not None)
            if is_joined and is_alike
            else None,
            rests_on=learners or (),
        )

    def _add(self, call: Call, network: bool, learner: bool, editor: Editor) -> Fix:
        argument = call.argument_node("params", 0)
        names = (name for since, name in known.NETWORK_PARAMS.items() if self.target.since(*since))
        source = next(names, None)
        if argument is None or source is None:
            raise CannotFix("the parameters are not written at the call")
        if len(lanes_reaching(self.run, call.path)) < LANES:
            raise CannotFix("only some ranks train, and they would wait for the others")
        node, quoted = argument.value, editor.quoted
        entries = [f"{quoted(known.LEARNER_KEYS[0])}: {quoted('data')}"] if learner else []
        entries += [f"**{name_for(editor, source, node)}()"] if network else []
        added = ", ".join(entries)
        has_key = known.LEARNER_KEYS[0] in editor.file.source_of(node)
        if isinstance(node, cst.Dict) and node.elements and not (learner and has_key):
            editor.wrap(node.elements[-1].value, "", f", {added}")
        elif isinstance(node, cst.Name | cst.Attribute | cst.Subscript | cst.Call | cst.Dict):
            editor.wrap(node, "{**", f", {added}}}")
        else:
            editor.wrap(node, "{**(", f"), {added}}}")
        return editor.unsafe("train one model on all the shards")


def _split_shard(rows: Value | None) -> Obj | None:
    parts = list(ingredients([rows])) if rows is not None else []
    if any(type(each) is Unknown and each.how is How.SHARED for each in parts):
        return None
    return next((each for each in parts if type(each) is Obj and Slot.IS_SPLIT in each.slots), None)


def _needs_all_rows(learner: Value) -> bool:
    name = fixed(default_of(learner))
    return is_stated(learner) and type(name) is str and name.lower() in known.WHOLE_DATA_LEARNERS
