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
and code that only rebinds a parameter or a loop's variable. It is silent on the last expression of
a notebook's cell, inside `pytest.raises`, and on a call that is all that a `try` holds.
"""

from collections.abc import Iterator

import libcst as cst

from raylint.analysis.queries.cases import alternatives, evaluations
from raylint.analysis.syntax.scopes import parameters_of, words_in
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
        elif _is_lazy(call) and (name := _rebound_name(call)):
            self._report(
                call,
                f"this changes only the variable `{name}`, which is not used again, so "
                f"{call.method}() never runs; return or collect the new Dataset, and use that",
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


def _rebound_name(call: Call) -> str | None:
    """The `rows` of `rows = rows.map(...)`: a parameter or a loop's item that is not read again."""
    file, node = call.site
    statement, function = file.parent(node), call.frame.function
    if not isinstance(statement, cst.Assign) or len(statement.targets) > 1:
        return None
    name = dotted_name(statement.targets[0].target)
    scope = function.node if function is not None else file.module
    loops = _loops_around(call.site)
    owner = next((e for e in loops if type(e) is cst.For and name in words_in(e.target)), None)
    parameters = parameters_of(function.node) if function is not None else []
    if owner is None and name not in [each.name.value for each in parameters]:
        return None
    # A loop comes round to what stands earlier in it, unless it binds the name anew.
    repeating = set(loops[: loops.index(owner)] if owner is not None else loops)
    end = file.extent(statement)[1]
    for use in walk(scope):
        if type(use) is cst.Name and use.value in (name, "locals"):
            around = list(file.ancestors(use))
            home = next(
                e for e in around if isinstance(e, cst.FunctionDef | cst.Lambda | cst.Module)
            )
            may_be_later = home is not scope or not repeating.isdisjoint(around)
            if file.extent(use)[0] >= end or (statement not in around and may_be_later):
                return None
    return name


def _loops_around(site: Site) -> list[cst.CSTNode]:
    """Innermost first."""
    return [e for e in site.file.ancestors(site.node) if isinstance(e, cst.For | cst.While)]


def _is_shown(site: Site) -> bool:
    """Whether it is the last expression of a notebook's cell, whose value is displayed."""
    file, cell = site.file, site.span.cell
    line = file.enclosing(site.node, cst.SimpleStatementLine)
    if cell is None or line is None or file.parent(line) is not file.module:
        return False
    body = file.module.body
    later = body[body.index(line) + 1 :]
    return not later or file.span(later[0]).cell != cell
