"""Whether code is written for several Ray versions, so that a name it lacks does no harm."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import libcst as cst

from raylint.analysis.syntax.lexical import FileNames, Import
from raylint.analysis.syntax.scopes import words_in
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Api, options_of
from raylint.knowledge import timeline
from raylint.knowledge.versions import Target
from raylint.source.parsing import Site
from raylint.source.tree import dotted_name, walk

_API_ERRORS = frozenset(
    {"ImportError", "ModuleNotFoundError", "AttributeError", "DeprecationWarning", "TypeError"}
)
_ANY_ERROR = frozenset({"Exception", "BaseException"})
_VERSION_WORD = re.compile(
    r"version|(?:^|_)(?:v2|ray_?\d|ray_[gl][et]|(?:new|old|legacy)_ray)", re.IGNORECASE
)
ASKS_ABOUT_RAY = re.compile(
    r"""ray\.__version__|\(["']ray\b|hasattr\(|ImportError|RAY_TRAIN_V2"""
    r"|(?i:(?:new|old|legacy)_ray|ray_(?:version|v?\d|[gl][et]))"
)
_PROBES = frozenset({"hasattr", "getattr", "find_spec", "signature"})
_MOST_FLAGS_FOLLOWED = 3


def is_excused(names: FileNames, node: cst.CSTNode) -> bool:
    """True behind a test of Ray's version, in a `try` that expects it to fail, or if never run."""
    child = node
    for ancestor in names.file.ancestors(node):
        if _is_fallback(ancestor, child) or _is_dead(names, ancestor, child):
            return True
        if any(_tests_version(names, test) for test in _tests_before(ancestor, child)):
            return True
        if isinstance(ancestor, cst.Annotation) and _is_unevaluated(names, ancestor):
            return True
        child = ancestor
    return False


def is_excused_call(call: Call, target: Target) -> bool:
    return is_excused(FileNames(call.site.file), call.site.node) or is_for_other_ray(call, target)


def is_excused_read(site: Site, attribute: str) -> bool:
    """Also true if the file asks whether something has that attribute, or sets it."""
    asks = rf"""hasattr\(.*["']{attribute}["']|{re.escape(site.source)} *=[^=]"""
    is_asked = bool(re.search(asks, site.file.text)) or _is_probed(site)
    return is_asked or is_excused(FileNames(site.file), site.node)


def _is_probed(site: Site) -> bool:
    """Whether it is an attribute that is read only if its owner has, or lacks, some other."""
    owner = dotted_name(site.node.value) if isinstance(site.node, cst.Attribute) else None
    tests = (site.file.source_of(test) for test in _tests_around(site))
    return owner is not None and any(f"hasattr({owner}," in test for test in tests)


def is_behind_a_test_of_ray(site: Site) -> bool:
    """Stricter than `is_excused`, which also yields to a test of any other version."""
    return _is_probed(site) or (bool(ASKS_ABOUT_RAY.search(site.file.text)) and is_by_version(site))


def is_for_other_ray(call: Call, target: Target) -> bool:
    """True if it or a caller tests the version, or if its callee is only a fallback."""
    names, node = FileNames(call.site.file), call.site.node
    if any(is_by_version(step.site) for step in call.stack()):
        return True
    if type(call.callee) is not Api or not isinstance(node, cst.Call):
        return False
    first = (dotted_name(node.func) or "").partition(".")[0]
    bindings = names.bindings(first, node)
    imports = (names.imports.get(each) for each in bindings)
    own = [each for each in imports if each and call.callee.written.startswith(each.meaning)]
    # The trace may have taken each way apart, so that it sees one callee at a time.
    is_a_second_try = len(bindings) > 1 and any(
        names.file.enclosing(each.statement, cst.ExceptHandler) for each in own
    )
    options = options_of(call.frame.values.get(node.func))
    if not is_a_second_try and sum(type(each) is Api for each in options) < 2:
        return False
    return not any(_takes_effect(names, each, target) for each in own)


def is_by_version(site: Site) -> bool:
    names = FileNames(site.file)
    return any(_tests_version(names, test) for test in _tests_around(site))


def _tests_around(site: Site) -> Iterator[cst.CSTNode]:
    lineage = [site.node, *site.file.ancestors(site.node)]
    return (test for child, parent in pairwise(lineage) for test in _tests_before(parent, child))


def _takes_effect(names: FileNames, imported: Import, target: Target) -> bool:
    """Whether an import is no fallback: one that is tried first and works is the one in use."""
    block, release = names.block_of(imported), timeline.release_of(target)
    attempt = block and names.file.parent(block)
    if not isinstance(attempt, cst.Try) or attempt.body is not block:
        return not is_excused(names, imported.statement)
    beside = (each for each in names.imports.values() if names.block_of(each) is block)
    return not any(timeline.absence(each.loaded, release) for each in beside)


def _is_fallback(parent: cst.CSTNode, child: cst.CSTNode) -> bool:
    if isinstance(parent, cst.Try) and child is not parent.finalbody:
        types = (each.type for each in parent.handlers)
        caught = {word for each in types for word in (words_in(each) if each else _ANY_ERROR)}
    elif isinstance(parent, cst.With) and child is parent.body:
        caught = {word for item in parent.items for word in words_in(item)}
        if "suppress" not in caught:
            return False
    else:
        return False
    return bool(caught & _API_ERRORS or (caught & _ANY_ERROR and _is_attempt(parent.body)))


def _is_attempt(block: cst.BaseSuite) -> bool:
    """A catch-all round a whole program expects nothing; one round an import or a call does."""
    statements = [each for each in walk(block) if isinstance(each, cst.BaseSmallStatement)]
    imports = sum(isinstance(each, cst.Import | cst.ImportFrom) for each in statements)
    return len(statements) - imports <= max(imports, 1)


def _tests_before(parent: cst.CSTNode, child: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """The conditions in `parent` that decide whether `child` runs."""
    if isinstance(parent, cst.If | cst.IfExp) and child is not parent.test:
        yield parent.test
    elif isinstance(parent, cst.BooleanOperation) and child is parent.right:
        yield parent.left
    elif isinstance(parent, cst.IndentedBlock):
        for earlier in parent.body:
            if earlier is child:
                break
            if isinstance(earlier, cst.If) and _leaves(earlier.body.body):
                yield earlier.test


def _leaves(block: Sequence[cst.CSTNode]) -> bool:
    last = block[-1].body[-1] if isinstance(block[-1], cst.SimpleStatementLine) else block[-1]
    return isinstance(last, cst.Return | cst.Continue | cst.Break)


def _tests_version(names: FileNames, test: cst.CSTNode, depth: int = _MOST_FLAGS_FOLLOWED) -> bool:
    found = words_in(test)
    if any(map(_VERSION_WORD.search, found)) or "RAY_TRAIN_V2" in names.file.module.code_for_node(
        test
    ):
        return True
    nodes = [each for each in walk(test) if isinstance(each, cst.Name)]
    if found & _PROBES and (
        "find_spec" in found or any(_is_from_ray(names, each) for each in nodes)
    ):
        return True
    bindings = (binding for each in nodes for binding in names.bindings(each.value, test))
    return depth > 0 and any(_is_version_flag(names, each, depth - 1) for each in bindings)


def _is_from_ray(names: FileNames, name: cst.Name) -> bool:
    return (names.meaning(name.value, name) or "").partition(".")[0] == "ray"


def _is_version_flag(names: FileNames, binding: cst.CSTNode, depth: int) -> bool:
    """Whether this sets a name by Ray's version, or by whether an import worked."""
    if isinstance(binding, cst.FunctionDef):
        returns = (each.value for each in walk(binding) if isinstance(each, cst.Return))
        return any(each is not None and _tests_version(names, each, depth) for each in returns)
    statement = names.file.statement_of(binding)
    if not isinstance(statement, cst.Assign | cst.AnnAssign) or statement.value is None:
        return False
    if dotted_name(statement.value) not in ("True", "False", "None"):
        return _tests_version(names, statement.value, depth)
    lineage = [statement, *names.file.ancestors(statement)]
    return any(
        _is_fallback(parent, child)
        or (isinstance(parent, cst.If) and _tests_version(names, parent.test, depth))
        for child, parent in pairwise(lineage)
    )


def _is_dead(names: FileNames, parent: cst.CSTNode, child: cst.CSTNode) -> bool:
    if not isinstance(parent, cst.If) or child is parent.test:
        return False
    return _fixed_truth(names, parent.test) is (child is not parent.body)


def _fixed_truth(names: FileNames, test: cst.BaseExpression) -> bool | None:
    if isinstance(test, cst.UnaryOperation) and isinstance(test.operator, cst.Not):
        inner = _fixed_truth(names, test.expression)
        return None if inner is None else not inner
    if (names.written_name(test) or "").endswith(".TYPE_CHECKING"):
        return False
    value: cst.CSTNode | None = test
    if isinstance(test, cst.Name) and len(bindings := names.bindings(test.value, test)) == 1:
        statement = names.file.statement_of(bindings[0])
        value = statement.value if isinstance(statement, cst.Assign) else None
    return {"True": True, "False": False}.get(dotted_name(value) or "")


def _is_unevaluated(names: FileNames, annotation: cst.Annotation) -> bool:
    if any(each.loaded == "__future__.annotations" for each in names.imports.values()):
        return True
    is_variable = isinstance(names.file.parent(annotation), cst.AnnAssign)
    return is_variable and isinstance(next(names.scopes_around(annotation)), cst.FunctionDef)
