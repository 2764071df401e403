"""Code that allows for a value being of another type."""

from __future__ import annotations

import libcst as cst

from raylint.analysis.trace.runs import Run, once_per_run
from raylint.analysis.trace.steps import Call, Step
from raylint.analysis.trace.values import Value, options_of
from raylint.knowledge.library import under

_TYPE_TESTS = under("builtins", "isinstance hasattr type getattr callable") | {"torch.is_tensor"}
_EXPECTING_ERRORS = ("pytest.raises", ".assertRaises", "pytest.warns", "pytest.deprecated_call")
_BROAD = frozenset({"Exception", "BaseException"})


@once_per_run
def _type_tests(run: Run) -> list[Call]:
    return run.calls(*_TYPE_TESTS)


def depends_on_its_type(run: Run, step: Step, value: Value) -> bool:
    """Whether a test of the value's type may keep the step from running."""
    in_a_match = any(each.site.file.enclosing(each.site.node, cst.Match) for each in step.stack())
    return in_a_match or any(
        test.time < step.time
        and value in options_of(test.args.first)
        and run.logic.possible(test.path, step.path)
        and not run.logic.implies(test.path, step.path)
        for test in _type_tests(run)
    )


def expects_an_error(step: Step) -> bool:
    """Whether it stands in a test's `with pytest.raises(...)` or the like."""
    makers = (manager.made_by for manager in step.context.managers)
    names = (call.name or f".{call.method}" for call in makers if call is not None)
    return any(word in name for name in names for word in _EXPECTING_ERRORS)


def is_attempt(step: Step, *errors: str) -> bool:
    """Whether the code is ready for the step to raise. A `try` around a whole loop is not."""
    if expects_an_error(step) or not step.context.caught.isdisjoint(errors):
        return True
    return not step.context.caught.isdisjoint(_BROAD) and any(map(is_tried_alone, step.stack()))


def is_tried_alone(step: Step) -> bool:
    """Whether its line is all that a `try` holds."""
    file, node = step.site
    line = file.enclosing(node, cst.SimpleStatementLine)
    block = file.parent(line) if line is not None else None
    is_alone = isinstance(block, cst.IndentedBlock) and len(block.body) == 1
    return is_alone and block is not None and isinstance(file.parent(block), cst.Try)
