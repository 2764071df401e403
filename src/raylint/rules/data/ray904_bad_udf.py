"""A function given to Ray Data cannot take the arguments that it will get, or returns nothing.

`map`, `map_batches` and `filter` call it with one row or batch, then `fn_args` and `fn_kwargs`. A
class is first built with `fn_constructor_args` and `fn_constructor_kwargs`. A signature that does
not fit raises `TypeError`, but only once the Dataset is read, which may be inside the training job.
Ray keeps what the function returns, not what it changed in place: `None` makes `map` and
`map_batches` raise `ValueError`, and makes `filter` silently drop every row.

## Bad

```python
import ray.data


def scale(batch, factor):
    return {"id": batch["id"] * factor}


ray.data.range(1000).map_batches(scale).show()
```

## Good

```python
import ray.data


def scale(batch, factor):
    return {"id": batch["id"] * factor}


ray.data.range(1000).map_batches(scale, fn_kwargs={"factor": 2}).show()
```

## Limits

It also covers `flat_map` and `map_groups`, and a generator given to `map` or `filter`. It is silent
on a function that returns a value on some paths, on decorated and outside functions, and where the
arguments are not known.
"""

import libcst as cst

from raylint.analysis.queries.cases import alternatives
from raylint.analysis.syntax.scopes import is_generator
from raylint.analysis.trace.members import class_member
from raylint.analysis.trace.runs import Side, Transform
from raylint.analysis.trace.steps import Arguments
from raylint.analysis.trace.values import Binding, Class, Function, Value, fixed, is_none
from raylint.knowledge import ray_data as known
from raylint.rules.base import Rule
from raylint.rules.data import binding
from raylint.rules.data.binding import Mismatch
from raylint.rules.data.probing import expects_an_error
from raylint.rules.wording import counted, listed
from raylint.source.parsing import Site
from raylint.source.tree import dotted_name, walk


class BadUdf(Rule):
    code = "RAY904"
    sides = Side.ANY
    covers_unknown_jobs = True

    def on_transform(self, transform: Transform) -> None:
        if expects_an_error(transform):
            return
        callee: Value | None = transform.function
        if type(callee) is Class:
            self._check_class(transform, callee)
            is_decorated = any(len(c.node.decorators) > bool(c.record) for c in callee.lineage)
            callee = None if is_decorated else binding.method_of(callee, "__call__")
        if (found := binding.resolved(callee, transform.args)) is None:
            return
        function, args = found
        if mismatch := binding.mismatch(binding.signature_of(function), args):
            problem = _problem(mismatch, "fn", transform)
            if _is_unbound(callee) and mismatch.missing:
                problem = (
                    f"is given no instance, so the {_item(transform)} takes its place and it "
                    "raises TypeError when the Dataset is read; pass the method of an instance"
                )
            self._report(transform, f"{_named(function)} {problem}", _heading(function))
        elif self.target.since(*known.DICT_BATCHES_FROM):
            self._check_result(transform, function)

    def _check_class(self, transform: Transform, cls: Class) -> None:
        name, heading = cls.node.name.value, Site(cls.scope.file, cls.node.name)
        is_plain = binding.is_plain_class(cls)
        if is_plain and class_member(cls.lineage, "__call__") is None:
            message = (
                f"{name} has no __call__, so Ray takes it for a function and fails when the "
                f"Dataset is read; give it a __call__(self, {_item(transform)})"
            )
            self._report(transform, message, heading)
            return
        args, mismatch = transform.constructor_args, None
        builder = next((c for c in cls.lineage if "__init__" in c.slots or c.record), None)
        if builder is not None and "__init__" in builder.slots:
            found = binding.resolved(binding.method_of(cls, "__init__"), args)
            if found is not None and (is_plain or not cls.node.decorators):
                mismatch = binding.mismatch(binding.signature_of(found[0]), found[1])
                heading = _heading(found[0])
        elif is_plain and (signature := binding.generated_signature(cls)):
            mismatch = binding.mismatch(signature, args)
        if mismatch:
            problem = _problem(mismatch, "fn_constructor", transform)
            if move := _move_between_kwargs(transform, cls, mismatch):
                problem = f"{problem.rpartition('; ')[0]}; {move}"
            self._report(transform, f"the constructor of {name} {problem}", heading)

    def _check_result(self, transform: Transform, function: Function) -> None:
        method, name = transform.call.method, _named(function)
        if is_generator(function.node):
            if method not in ("map", "filter"):
                return
            fault, outcome = "is a generator", "keeps every row"
            remedy = "return the row, or use flat_map()"
        elif self._returns_nothing(transform, function):
            fault, outcome = "returns nothing", "silently drops every row"
            remedy = f"return the {'rows' if method == 'flat_map' else _item(transform)}"
        else:
            return
        if method == "filter":
            remedy = "return whether to keep the row"
        else:
            outcome = "fails when the Dataset is read"
        self.report(
            _heading(function),
            f"{name} {fault}, so {method}() {outcome}; {remedy}",
            causes=[(_argument(transform), f"it is given to {method}() here")],
        )

    def _returns_nothing(self, transform: Transform, function: Function) -> bool:
        if transform.run is None:
            return False
        results = alternatives(transform.run, transform.run.result, transform.path)
        # A variable that is None here may be set by code that was not followed.
        is_evident = all(type(each) is cst.Call for each in _returned(function))
        return is_evident and bool(results) and all(_is_nothing(e, transform) for e in results)

    def _report(self, transform: Transform, message: str, heading: Site) -> None:
        site = _argument(transform)
        is_apart = heading.node not in walk(site.node)
        self.report(site, message, causes=[(heading if is_apart else None, "it is defined here")])


def _move_between_kwargs(transform: Transform, cls: Class, built: Mismatch) -> str | None:
    """The remedy, if what the constructor lacks is too much for `__call__`, or the reverse."""
    found = binding.resolved(binding.method_of(cls, "__call__"), transform.args)
    called = found and binding.mismatch(binding.signature_of(found[0]), found[1])
    if not called:
        return None
    if built.unknown and set(built.unknown) <= set(called.missing):
        return "move that from fn_constructor_kwargs to fn_kwargs"
    if built.missing and not built.unknown and set(built.missing) <= set(called.unknown):
        return "move that from fn_kwargs to fn_constructor_kwargs"
    return None


def _is_unbound(callee: Value | None) -> bool:
    return type(callee) is Function and bool(callee.owner) and callee.binding is Binding.METHOD


def _returned(function: Function) -> list[cst.BaseExpression]:
    node = function.node
    if isinstance(node, cst.Lambda):
        values: list[cst.BaseExpression | None] = [node.body]
    else:
        inside = walk(node.body, stop_at=(cst.FunctionDef, cst.ClassDef))
        values = [each.value for each in inside if type(each) is cst.Return]
    return [each for each in values if each is not None and dotted_name(each) != "None"]


def _is_nothing(result: Value, transform: Transform) -> bool:
    call = result.made_by
    if call is not None and call.receiver is transform.item:
        return call.method == "update" or fixed(call.args.keywords.get("inplace")) is True
    return is_none(result)


def _problem(mismatch: Mismatch, prefix: str, transform: Transform) -> str:
    raises = "so it raises TypeError when the Dataset is read"
    given: Arguments = transform.args if prefix == "fn" else transform.constructor_args
    if mismatch.unknown:
        names = _quoted(mismatch.unknown)
        return f"has no parameter {names}, {raises}; make {prefix}_kwargs and the parameters agree"
    if mismatch.twice:
        names = _quoted(mismatch.twice)
        return (
            f"gets {names} both by position and by name, {raises}; pass it once"
            f"{f', and let the {_item(transform)} come first' if prefix == 'fn' else ''}"
        )
    if mismatch.missing:
        names = _quoted(mismatch.missing)
        return f"needs {names}, which Ray does not pass, {raises}; add that to {prefix}_kwargs"
    if prefix == "fn" and len(given.positional) == 1:
        return f"has no parameter for the {_item(transform)}, {raises}; add one"
    surplus = counted(mismatch.surplus, "argument")
    return f"gets {surplus} too many, {raises}; make {prefix}_args and the parameters agree"


def _quoted(names: list[str]) -> str:
    return listed([f"`{name}`" for name in names])


def _item(transform: Transform) -> str:
    return "batch" if transform.call.name in known.BATCH_MAPS else "row"


def _named(function: Function) -> str:
    is_lambda = isinstance(function.node, cst.Lambda)
    return "the lambda" if is_lambda else f"{function.qualified_name}()"


def _heading(function: Function) -> Site:
    return Site(function.scope.file, getattr(function.node, "name", function.node))


def _argument(transform: Transform) -> Site:
    return transform.call.argument_site("fn", 0) or transform.site
