"""The result of a Dataset's transformation is thrown away.

A Ray `Dataset` is never changed in place. `map_batches`, `filter`, `random_shuffle` and the like
return a new one, and run nothing until that one is read. As a statement of its own, such a call
does nothing: the job goes on, without a warning, on rows that were not transformed.

## Bad

```python
import ray.data

rows = ray.data.read_parquet("s3://bucket/raw")
rows.filter(lambda row: row["age"] >= 18)
rows.write_parquet("s3://bucket/adults")
```

## Good

```python
import ray.data

rows = ray.data.read_parquet("s3://bucket/raw")
rows = rows.filter(lambda row: row["age"] >= 18)
rows.write_parquet("s3://bucket/adults")
```

## Limits

It also reports a preprocessor's `transform`, a helper whose transformed Dataset the caller drops,
and a helper that only rebinds its own parameter. It is silent on the last expression of a
notebook's cell, inside `pytest.raises`, and on a call that is all that a `try` holds.
"""

from collections.abc import Iterator

import libcst as cst

from raylint.analysis.queries.cases import alternatives, evaluations
from raylint.analysis.syntax.scopes import parameters_of
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Function, Value, options_of
from raylint.knowledge import ray_data as known
from raylint.rules.base import Rule
from raylint.rules.data.probing import expects_an_error, is_tried_alone
from raylint.source.parsing import Site
from raylint.source.tree import dotted_name, walk


class DatasetResultDropped(Rule):
    code = "RAY903"
    sides = Side.ANY
    covers_unknown_jobs = True

    def on_call(self, call: Call) -> None:
        if _is_lazy(call) and call.is_dropped:
            self._report(
                call,
                f"{call.method}() returns a new Dataset, which is thrown away, so it never runs; "
                "assign the result and use that",
            )
        elif _is_lazy(call) and (name := _rebound_parameter(call)):
            self._report(
                call,
                f"this changes only the function's own `{name}`, which is not used again, so "
                f"{call.method}() never runs; return the new Dataset, and use that in the caller",
            )
        elif call.is_dropped and type(call.callee) is Function and (lazy := self._returned(call)):
            self._report(
                call,
                f"{call.callee.name}() returns a new Dataset, which is thrown away, so its "
                f"{lazy.method}() never runs; assign the result and use that",
                lazy.site,
            )

    def _report(self, call: Call, message: str, cause: Site | None = None) -> None:
        if not (_is_shown(call.site) or expects_an_error(call) or is_tried_alone(call)):
            self.report(call.site, message, causes=[(cause, "this leaves the old one as it is")])

    def _returned(self, call: Call) -> Call | None:
        """The last transformation, if a helper does nothing but return it for a given Dataset."""
        for result in alternatives(self.run, call.result, call.path):
            lazy = result.made_by
            if lazy is None or not _is_lazy(lazy) or lazy.time < call.time:
                continue
            given = {option for each in call.args.values for option in options_of(each)}
            if not given.isdisjoint(_ancestors(lazy)) and not self._is_used(result):
                return lazy
        return None

    def _is_used(self, dataset: Value) -> bool:
        return not all(
            _only_hands_on(Site(frame.scope.file, node), bool(frame.scope.outer_names))
            for frame, node, value in evaluations(self.run)
            if dataset in options_of(value)
        )


def _is_lazy(call: Call) -> bool:
    is_preprocessing = call.method == "transform" and known.PREPROCESSING.fullmatch(call.name)
    return call.name in known.LAZY_CALLS or bool(is_preprocessing)


def _ancestors(call: Call) -> Iterator[Value]:
    """The Datasets from which the call's own was made."""
    pending, seen = [call], {call}
    for each in pending:
        for source in options_of(
            each.receiver if each.name in known.LAZY_CALLS else each.args.first
        ):
            yield source
            if source.made_by is not None and source.made_by not in seen:
                seen.add(source.made_by)
                pending.append(source.made_by)


def _only_hands_on(site: Site, may_set_a_global: bool) -> bool:
    parent = site.file.parent(site.node)
    if isinstance(parent, cst.Assign):
        return not may_set_a_global and all(type(t.target) is cst.Name for t in parent.targets)
    return isinstance(parent, cst.Return | cst.Expr)


def _rebound_parameter(call: Call) -> str | None:
    """The `rows` of `rows = rows.map(...)`, if that is a parameter which nothing reads again."""
    (file, node), function = call.site, call.frame.function
    statement = file.parent(node)
    if function is None or not isinstance(statement, cst.Assign) or len(statement.targets) > 1:
        return None
    name = dotted_name(statement.targets[0].target)
    if name not in [each.name.value for each in parameters_of(function.node)]:
        return None
    end = file.extent(statement)[1]
    for use in walk(function.node.body):
        if type(use) is cst.Name and use.value in (name, "locals"):
            inner = file.enclosing(use, cst.FunctionDef), file.enclosing(use, cst.Lambda)
            is_elsewhere = file.statement_of(use) is not file.statement_of(node)
            is_nested = inner != (function.node, None) or _in_a_loop(Site(file, use))
            if file.extent(use)[0] >= end or (is_elsewhere and is_nested):
                return None
    return name


def _in_a_loop(site: Site) -> bool:
    return any(isinstance(each, cst.For | cst.While) for each in site.file.ancestors(site.node))


def _is_shown(site: Site) -> bool:
    """Whether it is the last expression of a notebook's cell, whose value is displayed."""
    file, cell = site.file, site.span.cell
    line = file.enclosing(site.node, cst.SimpleStatementLine)
    if cell is None or line is None or file.parent(line) is not file.module:
        return False
    body = file.module.body
    later = body[body.index(line) + 1 :]
    return not later or file.span(later[0]).cell != cell
