"""Gives the ranks that skip a `report` one of their own."""

from __future__ import annotations

import re
from collections.abc import Iterator

import libcst as cst

from raylint.analysis.queries.cases import evaluations
from raylint.analysis.trace.logic import DATA, FALSE, MAY_DIFFER, RANK, RANK_TRACE, TRUE
from raylint.analysis.trace.runs import Program, Run, Side
from raylint.analysis.trace.steps import Call, Frame, Step, Sync
from raylint.analysis.trace.values import Choice, fixed, options_of
from raylint.findings import Fix
from raylint.fixing.editor import Editor
from raylint.fixing.effects import quoted_code
from raylint.fixing.imports import name_for
from raylint.fixing.other_ranks import OtherRanks
from raylint.fixing.plan import CannotFix
from raylint.knowledge.libraries.ray import REPORT_CALL
from raylint.rules.ranks.divergence import Divergence
from raylint.source.syntax import strings_and_comments
from raylint.source.tree import dotted_name, walk

_NOT_ONE_IF = "the report does not stand under one plain `if` on the rank"


def report_on_other_ranks(
    editor: Editor, program: Program, run: Run, divergence: Divergence
) -> Fix:
    sync, guard, step = divergence.sync, divergence.guard, divergence.governed
    branch, logic = guard.site.node, run.logic
    if not isinstance(branch, cst.If) or step.frame is not guard.frame:
        raise CannotFix(_NOT_ONE_IF)
    is_plain_call = sync.path == step.path and sync.context.loops == step.context.loops
    if logic.on_lane(sync.path, 0) == FALSE:
        raise CannotFix("rank 0 does not report, and Ray keeps only its metrics")
    if logic.variance(sync.path) & DATA:
        raise CannotFix("whether it reports also depends on this rank's data")
    if not is_plain_call or logic.variance(guard.reached) & RANK:
        raise CannotFix(_NOT_ONE_IF)
    editor.only_for(Side.WORKER, branch, is_private=True)
    if not _always_parts_the_ranks(program, branch):
        raise CannotFix("another caller uses this test to turn the report off")
    fix = _Reporter(editor, run, divergence, branch)
    if branch in editor.file.ancestors(step.site.node):
        fix.add_arm()
    else:
        fix.add_before_exit()
    return editor.safe("report on the other ranks too, without a checkpoint")


def _always_parts_the_ranks(program: Program, branch: cst.If) -> bool:
    """A new arm runs wherever the test fails, also for a caller that passes a plain flag."""
    for run in program.all_runs():
        is_alone = run.job is not None and run.job.worker_count == 1
        for _, node, value in evaluations(run):
            if node is branch.test and not (value.variance & RANK or (is_alone and fixed(value))):
                return False
    return True


class _Reporter:
    def __init__(self, editor: Editor, run: Run, divergence: Divergence, branch: cst.If) -> None:
        self._editor, self._run, self._branch = editor, run, branch
        self._divergence = divergence
        self._step: Step = divergence.governed
        self._frame: Frame = divergence.guard.frame
        self._skipped: list[cst.CSTNode] = []
        """The code that the other ranks do not run."""

    def add_arm(self) -> None:
        """For a report inside the `if`."""
        editor, branch = self._editor, self._branch
        around = list(editor.file.ancestors(self._step.site.node))
        is_in_body = branch.body in around
        arm = branch.body if is_in_body else branch.orelse
        self._skipped = [arm] if arm is not None else []
        conditions = self._inner_conditions(around[: around.index(branch) - 1])
        if not is_in_body:
            if isinstance(branch.orelse, cst.If) or not self._is_about_rank_only(branch.test):
                raise CannotFix(_NOT_ONE_IF)
            self._append_to(branch.body, conditions)
            return
        conditions = [*self._rest_of(branch.test), *conditions]
        if branch.orelse is None:
            opening = f"elif {self._joined(conditions)}:" if conditions else "else:"
            editor.insert_after(branch, f"{opening}\n\t{self._report()}")
        elif isinstance(branch.orelse, cst.Else):
            self._append_to(branch.orelse.body, conditions)
        else:
            raise CannotFix("an `elif` already takes some of the other ranks")

    def add_before_exit(self) -> None:
        """For `if rank != 0: continue`, with the report further down the same block."""
        editor, branch = self._editor, self._branch
        block = editor.file.parent(branch)
        around = list(editor.file.ancestors(self._step.site.node))
        if not isinstance(block, cst.IndentedBlock) or block not in around or branch.orelse:
            raise CannotFix(_NOT_ONE_IF)
        last = branch.body.body[-1]
        leaves = last.body[-1] if isinstance(last, cst.SimpleStatementLine) else None
        if not isinstance(leaves, cst.Continue | cst.Return) or not self._is_about_rank_only(
            branch.test
        ):
            raise CannotFix(_NOT_ONE_IF)
        is_in_loop = any(loop.frame is self._frame for loop in self._step.context.loops)
        if isinstance(leaves, cst.Return) and is_in_loop:
            raise CannotFix("the other ranks leave the loop, and would miss its later reports")
        self._skipped = list(block.body[block.body.index(branch) + 1 :])
        conditions = self._inner_conditions(around[: around.index(block)])
        editor.insert_before(leaves, self._guarded_report(conditions))

    def _append_to(self, block: cst.BaseSuite, conditions: list[cst.BaseExpression]) -> None:
        if not isinstance(block, cst.IndentedBlock) or _has_jump(block) or self._syncs_in([block]):
            raise CannotFix("the other ranks' arm is on one line, exits early or has a sync point")
        last = block.body[-1]
        self._editor.insert_after(last, self._guarded_report(conditions))

    def _guarded_report(self, conditions: list[cst.BaseExpression]) -> str:
        return (
            f"if {self._joined(conditions)}:\n\t{self._report()}" if conditions else self._report()
        )

    def _inner_conditions(self, between: list[cst.CSTNode]) -> list[cst.BaseExpression]:
        """The tests of the `if`s between the guard and the report, outermost first."""
        if self._syncs_in(self._skipped) != [self._divergence.sync] or any(
            map(_has_jump, self._skipped)
        ):
            raise CannotFix("the other ranks also skip another sync point, or an early exit")
        conditions: list[cst.BaseExpression] = []
        for inner, node in zip([self._step.site.node, *between], between, strict=False):
            if isinstance(node, cst.If) and inner is node.body:
                conditions[:0] = self._rest_of(node.test)
            elif isinstance(node, _CONDITIONAL):
                raise CannotFix(
                    "a loop, `try` or `else` stands between the rank test and the report"
                )
        return conditions

    def _syncs_in(self, parts: list[cst.CSTNode]) -> list[Sync]:
        nodes = {node for part in parts for node in walk(part)}
        syncs = (step for step in self._run.steps if type(step) is Sync)
        return [s for s in syncs if (seen := s.seen_from(self._frame)) and seen.site.node in nodes]

    def _is_about_rank_only(self, test: cst.BaseExpression) -> bool:
        value = self._frame.values.get(test)
        if type(value) is not Choice:
            return False
        logic = self._run.logic
        lanes = (
            logic.on_lane(logic.barring_errors(gate), lane)
            for gate, _ in value.options
            for lane in range(len(logic.lanes))
        )
        return all(each in (TRUE, FALSE) for each in lanes) and not any(
            each.variance & ~RANK_TRACE & MAY_DIFFER for each in options_of(value)
        )

    def _rest_of(self, test: cst.BaseExpression) -> list[cst.BaseExpression]:
        """The terms of an `and` that are not about the rank. All ranks must agree on each."""
        rest = [term for term in _conjuncts(test) if not self._is_about_rank_only(term)]
        for term in rest:
            if not self._others.agree_on(term):
                code = quoted_code(self._step.site.at(term))
                raise CannotFix(f"the other ranks may not agree on {code}")
        return rest

    @property
    def _others(self) -> OtherRanks:
        return OtherRanks(self._run, self._frame, self._skipped)

    def _joined(self, conditions: list[cst.BaseExpression]) -> str:
        sources = [_one_line(self._editor, each) for each in conditions]
        loose = [isinstance(c, cst.BooleanOperation | cst.IfExp) and not c.lpar for c in conditions]
        needs = [is_loose and len(conditions) > 1 for is_loose in loose]
        return " and ".join(f"({s})" if n else s for s, n in zip(sources, needs, strict=True))

    def _report(self) -> str:
        sync, editor = self._divergence.sync, self._editor
        calls = (
            each
            for each in self._run.calls()
            if each.site == sync.site and each.frame is sync.frame
        )
        call: Call = next(calls)
        node = call.site.node
        if call.args.get("checkpoint_upload_mode") or call.args.get("validation"):
            raise CannotFix("every rank would have to upload and validate in the same way")
        if self._step.site != sync.site or not isinstance(node, cst.Call):
            if call.name != REPORT_CALL:
                raise CannotFix("the report is made inside a helper or a library")
            return f"{name_for(editor, REPORT_CALL, self._branch)}({{}})"
        is_named = dotted_name(node.func) is not None and self._others.can_evaluate(node.func)
        function = (
            editor.source(node.func) if is_named else name_for(editor, call.name, self._branch)
        )
        argument = call.argument_node("metrics", 0)
        metrics = "{}"
        if argument is not None and self._others.can_evaluate(argument.value):
            try:
                metrics = _one_line(editor, argument.value)
            except CannotFix:
                metrics = "{}"
        return f"{function}({metrics})"


_CONDITIONAL = (
    *(cst.If, cst.Else, cst.For, cst.While, cst.Try, cst.TryStar, cst.Match, cst.IfExp),
    *(cst.BooleanOperation, cst.Lambda, cst.BaseComp),
)


def _conjuncts(test: cst.BaseExpression) -> Iterator[cst.BaseExpression]:
    if isinstance(test, cst.BooleanOperation) and isinstance(test.operator, cst.And):
        yield from _conjuncts(test.left)
        yield from _conjuncts(test.right)
    else:
        yield test


def _has_jump(part: cst.CSTNode) -> bool:
    inside = walk(part, stop_at=(cst.FunctionDef,))
    return any(isinstance(node, cst.Return | cst.Break | cst.Continue) for node in inside)


def _one_line(editor: Editor, node: cst.BaseExpression) -> str:
    source = editor.source(node)
    if "\n" not in source and "\r" not in source:
        return source
    if any(m[0][0] == "#" or "\n" in m[0] for m in strings_and_comments(source)) or "\\" in source:
        raise CannotFix("it would copy an expression with comments or line breaks in it")
    joined = re.sub(r"\s*[\r\n]\s*", " ", re.sub(r"(?<=[(\[{])\s*[\r\n]\s*", "", source))
    return re.sub(r",? \}$", "}", joined)
