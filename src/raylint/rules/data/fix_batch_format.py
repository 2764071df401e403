"""Has `map_batches` give DataFrames to a function that was written for them."""

from __future__ import annotations

import libcst as cst

from raylint.analysis.syntax.scopes import parameters_of, words_in
from raylint.analysis.trace.runs import Program, Run, Transform
from raylint.analysis.trace.signatures import underlying_function
from raylint.analysis.trace.steps import Step
from raylint.findings import Fix
from raylint.fixing.editor import CannotFix, Editor
from raylint.fixing.effects import quoted_code
from raylint.rules.data.frame_uses import dict_uses


def ask_for_pandas(program: Program, run: Run, use: Step, editor: Editor) -> Fix:
    """`run` is the function's own, in which `use` needs a DataFrame."""
    transform = run.transform
    node = transform.site.node if transform is not None else None
    if transform is None or not isinstance(node, cst.Call):
        raise CannotFix
    if clash := next(dict_uses(run), None):
        raise CannotFix(f"{quoted_code(clash)} needs the batch as it is")
    if len(_functions_at(program, transform)) > 1:
        raise CannotFix("this call is also given other functions")
    written = transform.call.argument_node("batch_format")
    if written is not None and isinstance(written.value, cst.SimpleString):
        editor.replace(written.value, editor.quoted("pandas"))
        editor.doubt("another format was asked for")
    elif "batch_format" in transform.call.args.keywords or _may_get_one(program, transform):
        raise CannotFix("the format is chosen elsewhere")
    else:
        editor.add_keyword(node, f"batch_format={editor.quoted('pandas')}")
    if not run.always_reaches(use):
        editor.doubt("on other paths the function may need a dict")
    if _comes_from_the_caller(transform, node):
        editor.doubt("another caller may give it a function or format of its own")
    return editor.safe("ask for DataFrames")


def _may_get_one(program: Program, transform: Transform) -> bool:
    """Through `**`, on another call, so that a second one would raise."""
    alike = (t for run in program.all_runs() for t in run.transforms if t.site == transform.site)
    return any(each.call.args.get("batch_format") is not None for each in alike)


def _functions_at(program: Program, transform: Transform) -> set[cst.CSTNode | None]:
    alike = (t for run in program.all_runs() for t in run.transforms if t.site == transform.site)
    return {getattr(underlying_function(each.function), "node", None) for each in alike}


def _comes_from_the_caller(transform: Transform, node: cst.Call) -> bool:
    around, given = transform.frame.function, transform.call.argument_node("fn", 0)
    if given is None or any(each.star for each in node.args):
        return True
    function = underlying_function(transform.function)
    is_named_here = function is not None and (
        function.node is given.value
        or getattr(getattr(function.node, "name", None), "value", "") in words_in(given.value)
    )
    parameters = {each.name.value for each in parameters_of(around.node)} if around else set()
    is_parameter = isinstance(given.value, cst.Name) and given.value.value in parameters
    return is_parameter or (around is not None and not is_named_here)
