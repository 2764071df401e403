"""A Ray Data batch, which is a dict of columns, is used as a pair or as a DataFrame.

`iter_torch_batches`, `iter_batches` and `map_batches` give each batch as a dict from column names
to tensors or numpy arrays. So `x, y = batch` gives two strings, `batch[0]` raises `KeyError`, and
`batch.dropna()` raises `AttributeError`. A row is a dict too.

## Bad

```python
import ray.data


def adults(batch):
    return batch[batch["age"] >= 18]


ray.data.read_parquet("s3://bucket/people").map_batches(adults).show()
```

## Good

```python
import ray.data


def adults(batch):
    return batch[batch["age"] >= 18]


ray.data.read_parquet("s3://bucket/people").map_batches(adults, batch_format="pandas").show()
```

## Fix

Safe: for a function that wants a DataFrame, `batch_format="pandas"` is added to `map_batches`. It
is unsafe if the function uses a DataFrame only on some paths, or if another format was asked for.
There is none if the function also relies on a dict of arrays or wants an Arrow table, or where only
you know which columns are meant.

## Limits

Batches are followed into helpers and into Lightning's steps. The rule is silent on `add_column` and
`map_groups`, which give DataFrames by default, with a `collate_fn` or another `batch_format`,
behind a test of the batch's type, where the unpacked names are used to look the columns up, for a
Lightning module that has a hook such as `on_before_batch_transfer`, and before Ray 2.5.
"""

from functools import partial

import libcst as cst

from raylint.analysis.queries.cases import alternatives
from raylint.analysis.trace.defaults import rests_on_a_default
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import Unknown, Value, fixed
from raylint.fixing.effects import quoted_code
from raylint.knowledge import ray_data as known
from raylint.rules.base import Rule
from raylint.rules.data import frame_uses
from raylint.rules.data.batches import Batch, batch_behind, looks_up_its_parts
from raylint.rules.data.fix_batch_format import ask_for_pandas
from raylint.rules.data.probing import depends_on_its_type, is_attempt
from raylint.source.parsing import Site

_GIVERS = (*known.ITERATING_CALLS, known.TAKE_BATCH)


class BatchIsADict(Rule):
    code = "RAY902"
    sides = Side.ANY
    covers_unknown_jobs = True

    def applies(self) -> bool:
        self._reported: set[Value] = set()
        has_batches = self.run.transform is not None or bool(self.run.calls(*_GIVERS))
        return has_batches and self.target.since(*known.DICT_BATCHES_FROM)

    def visit_Tuple(self, node: cst.Tuple | cst.List) -> None:
        # A target's value is what is unpacked into it.
        plain = [each for each in node.elements if type(each) is cst.Element]
        batch = self._batch(node, "ValueError") if len(plain) > 1 else None
        if batch and not looks_up_its_parts(self.run, batch):
            self._by_name(batch, "unpacking it gives the columns' names, not their values")

    visit_List = visit_Tuple

    def visit_Call(self, node: cst.Call) -> None:
        results = (call.result for call in self.calls())
        if any(type(each) is Unknown and each.how is How.FORWARD for each in results):
            for argument in node.args:
                if argument.star == "*" and (batch := self._batch(argument.value, "TypeError")):
                    self._by_name(batch, "`*` passes the columns' names, not their values")

    def visit_Subscript(self, node: cst.Subscript) -> None:
        index = node.slice[0].slice if len(node.slice) == 1 else None
        key = self.value(index.value) if isinstance(index, cst.Index) else None
        keys = alternatives(self.run, key, self.step.path)
        is_stored = isinstance(self.step.site.file.parent(node), cst.AssignTarget)
        if (batch := self._batch(node.value, "KeyError", "TypeError")) is None:
            if type(fixed(key)) is str:
                self._check_name(node.value, "TypeError")
        elif keys and all(frame_uses.selects_like_a_frame(each, batch.value) for each in keys):
            self._as_frame(batch, "TypeError")
        elif isinstance(index, cst.Slice) and _takes_a_format(batch):
            self._as_frame(batch, "an error")
        elif not is_stored and (key is None or (keys and all(map(frame_uses.is_position, keys)))):
            self._by_name(batch, "indexing it by position raises an error")

    def visit_Attribute(self, node: cst.Attribute) -> None:
        name = node.attr.value
        if batch := self._batch(node.value, "AttributeError"):
            if not frame_uses.is_dicts_own(self.step.site, name):
                self._as_frame(batch, "an error" if name == "values" else "AttributeError")
        elif name in known.SERIES_ONLY and (batch := self._owner_of_array(node.value)):
            self._as_frame(batch, "AttributeError")
        elif not hasattr(str, name):
            self._check_name(node.value, "AttributeError")

    def _check_name(self, node: cst.CSTNode, error: str) -> None:
        """For a use that no string allows, of what a loop over a batch may have given."""
        item = self.value(node)
        if type(item) is not Unknown or item.how is not How.ITEM:
            return
        batch = self._certain(list(item.inputs), (error,))
        if batch is not None and not depends_on_its_type(self.run, self.step, item):
            use = quoted_code(self.step.site)
            self._by_name(
                batch, f"a loop over it gives the columns' names, and {use} raises {error}"
            )

    def _batch(self, node: cst.CSTNode, *errors: str) -> Batch | None:
        return self._certain(alternatives(self.run, self.value(node), self.step.path), errors)

    def _certain(self, values: list[Value], errors: tuple[str, ...]) -> Batch | None:
        """The batch that all of them are, unless the code allows for something else."""
        found = [batch_behind(self.run, each) for each in values]
        if not found or not all(found) or is_attempt(self.step, *errors):
            return None
        tested = (*values, *(each.value for each in found if each))
        is_tested = any(depends_on_its_type(self.run, self.step, each) for each in tested)
        return None if is_tested else found[0]

    def _owner_of_array(self, node: cst.CSTNode) -> Batch | None:
        column = self.value(node)
        holder = frame_uses.holder_of_column(column)
        batch = self._certain([holder], ("AttributeError",)) if type(holder) is Unknown else None
        if batch is None or holder is None or batch.is_a_row or not _takes_a_format(batch):
            return None
        is_unsure = depends_on_its_type(self.run, self.step, column)
        is_unsure = is_unsure or frame_uses.may_hold_other_columns(self.run, self.step, holder)
        return None if is_unsure else batch

    def _by_name(self, batch: Batch, outcome: str) -> None:
        if batch.value not in self._reported:
            self._reported.add(batch.value)
            noun = "row" if batch.is_a_row else "batch"
            self.report(
                self.step.site,
                f"a {noun} of {batch.giver.method}() is a dict of columns, so {outcome}; "
                f'take each column by its name, as in {noun}["label"]',
                causes=[(batch.giver.site, f"each {noun} comes from here")],
            )

    def _as_frame(self, batch: Batch, error: str) -> None:
        use, giver = self.step.site, batch.giver
        if not _takes_a_format(batch):
            self._by_name(batch, f"{quoted_code(use)} raises {error}")
        elif batch.value not in self._reported:
            self._reported.add(batch.value)
            chosen = giver.args.get("batch_format")
            by_default = " by default" if chosen and rests_on_a_default(chosen) else ""
            as_table = next(frame_uses.table_uses(self.run, batch.value), None)
            name, kind = ("pyarrow", "an Arrow table") if as_table else ("pandas", "a DataFrame")
            is_fixable = giver.name in known.BATCH_MAPS and as_table is None
            self.report(
                _method_site(giver.site),
                f"{giver.method}() gives each batch as a dict of numpy arrays{by_default}, so "
                f'{quoted_code(use)} raises {error}; pass batch_format="{name}" to get {kind}',
                causes=[(as_table or use, f"this needs {kind}")],
                fix=partial(ask_for_pandas, self.program, self.run, self.step)
                if is_fixable
                else None,
                rests_on=[chosen],
            )


def _takes_a_format(batch: Batch) -> bool:
    giver = batch.giver
    return giver.name in known.BATCH_MAPS or giver.method in ("iter_batches", "take_batch")


def _method_site(site: Site) -> Site:
    """The method's name, which tells the calls of a chain apart."""
    func = getattr(site.node, "func", None)
    return site.at(func.attr) if isinstance(func, cst.Attribute) else site
