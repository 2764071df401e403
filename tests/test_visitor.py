"""A rule is a libcst visitor, and behaves like one."""

import textwrap

import libcst as cst
import pytest
from fixture_cases import check, checker_for

from raylint.analysis.trace.values import fixed
from raylint.engine import program
from raylint.engine.checker import Checker
from raylint.project.settings import Options
from raylint.rules.base import FileRule, Rule
from raylint.rules.ranks import ray301_report_on_some_ranks, ray302_collective_on_some_ranks

HEAD = "import ray.train\nimport torch\nfrom ray.train.torch import TorchTrainer\n"
TAIL = "TorchTrainer(work, scaling_config=ray.train.ScalingConfig(num_workers=2)).fit()\n"
TWO_HANGS = """
    def work():
        if torch.distributed.get_rank() == 0:
            ray.train.report({})
        if torch.distributed.get_rank() == 1:
            torch.distributed.barrier()
"""


def write(folder, body):
    (folder / "pyproject.toml").write_text('[tool.raylint]\nray-version = "2.61"\n')
    (folder / "job.py").write_text(HEAD + textwrap.dedent(body) + TAIL)
    return folder


@pytest.fixture
def seen_by(tmp_path, monkeypatch):
    """Runs one class in place of a rule, and gives what it put in `self.seen`."""

    def run(kind, body):
        kind.code, kind.seen = "RAY301", []
        monkeypatch.setattr(program, "rule_classes", lambda code: [kind] * (code == "RAY301"))
        check(write(tmp_path, body), "RAY301")
        return kind.seen

    return run


def source(node):
    return cst.Module([]).code_for_node(node).strip().partition("\n")[0]


def test_visit_and_leave_fire_once_around_each_node_that_runs(seen_by):
    class Spy(Rule):
        def visit_Call(self, node):
            self.seen.append(source(node))

        def visit_If(self, node):
            self.seen.append(source(node))

        def visit_For(self, node):
            self.seen.append(source(node))

        def leave_For(self, original_node):
            self.seen.append("end")

    body = """
        def helper():
            ray.train.report({})

        def work():
            for each in (1, 2):
                if each == 3:
                    print("dead")
                elif each == 2:
                    helper()
            helper()
    """
    tests, report = ["if each == 3:", "if each == 2:"], ["helper()", "ray.train.report({})"]
    expected = ["for each in (1, 2):", *tests, *tests, *report, "end", *report]
    assert seen_by(Spy, body) == expected


def test_a_loop_of_unknown_length_is_visited_once_for_all_passes(seen_by):
    class Spy(Rule):
        def visit_Pass(self, node):
            self.seen.append(len(self.step.context.loops))

    assert seen_by(Spy, "def work():\n    while torch.more():\n        pass\n") == [1]


def test_returning_false_skips_the_children_and_still_leaves(seen_by):
    class Spy(Rule):
        def visit_With(self, node):
            return False

        def leave_With(self, original_node):
            self.seen.append("left")

        def visit_Integer(self, node):
            self.seen.append(node.value)

    body = "def work():\n    1\n    with torch.no_grad():\n        2\n    3\n"
    assert seen_by(Spy, body) == ["1", "left", "3"]


def test_inherited_methods_fire(seen_by):
    class Mixin:
        def visit_Return(self, node):
            self.seen.append("return")

    class Base(Rule):
        def on_report(self, report):
            self.seen.append("report")

    class Spy(Mixin, Base):
        pass

    body = "def work():\n    ray.train.report({})\n    return\n"
    assert seen_by(Spy, body) == ["report", "return"]


def test_values_and_objects_are_those_of_the_moment(seen_by):
    class Spy(Rule):
        def visit_Call(self, node):
            for call in self.calls("builtins.print"):
                number = fixed(self.value(node.args[0].value))
                self.seen.append((number, list(call.args.positional[1].slots)))

    body = """
        def work():
            notes = {}
            for key in ("a", "b"):
                notes[key] = 0
                print(key, notes)
            print("c", {"x": len(notes), "y": 1})
            notes["late"] = 0
    """
    assert seen_by(Spy, body) == [("a", ["a"]), ("b", ["a", "b"]), ("c", ["x", "y"])]


@pytest.mark.parametrize(
    "name", ["visit_Cal", "visit_Comment", "visit_If_test", "on_calls", "on_visit", "check_jobs"]
)
def test_a_method_that_cannot_fire_is_an_error(name):
    with pytest.raises(TypeError, match=f"Spy.{name} would never be called"):
        type("Spy", (Rule,), {name: lambda self, node: None})


@pytest.mark.parametrize("name", ["visit_Cal", "on_call", "check_job"])
def test_so_it_is_in_a_file_rule(name):
    with pytest.raises(TypeError, match=f"Spy.{name} would never be called"):
        type("Spy", (FileRule,), {name: lambda self, node: None})


def test_a_file_rule_sees_dead_code_comments_and_leaves(seen_by):
    class Spy(FileRule):
        def visit_Comment(self, node):
            self.seen.append(node.value)

        def leave_If(self, original_node):
            self.seen.append("left")

    assert seen_by(Spy, "def work():\n    if False:\n        pass  # note\n") == ["# note", "left"]


def test_a_file_rule_can_skip_children(seen_by):
    class Spy(FileRule):
        def visit_FunctionDef(self, node):
            return False

        def visit_Integer(self, node):
            self.seen.append(node.value)

    assert seen_by(Spy, "def work():\n    return 7\n") == ["2"]


def test_only_the_selected_rules_run_and_those_that_outrank_them(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(program, "rule_classes", lambda code: asked.append(code) or [])
    check(write(tmp_path, TWO_HANGS), "RAY302")
    assert asked == ["RAY301", "RAY302"]


def test_a_cached_result_is_not_used_for_other_rules(tmp_path):
    write(tmp_path, TWO_HANGS)
    for code in ("RAY301", "RAY302", "RAY301"):
        assert [each.code for each in check(tmp_path, code, use_cache=True)] == [code]


def test_one_rules_crash_costs_only_its_own_findings(tmp_path, monkeypatch):
    rule = ray302_collective_on_some_ranks.CollectiveOnSomeRanks
    monkeypatch.setattr(rule, "check_job", lambda self: 1 / 0)
    checker = checker_for()
    outcome = checker.check(checker.named_files([str(write(tmp_path, TWO_HANGS))]))
    assert [each.code for each in outcome.findings] == ["RAY301"]
    (problem,) = outcome.internal_errors.values()
    assert problem.startswith("not checked by RAY302, because of a bug in raylint: ZeroDivision")


@pytest.mark.parametrize(
    ("code", "wants_fixes", "built"),
    [("RAY301", True, 1), ("RAY301", False, 0), ("RAY302", True, 0)],
)
def test_a_fix_is_built_only_when_it_is_wanted(code, wants_fixes, built, tmp_path, monkeypatch):
    calls = []
    module = ray301_report_on_some_ranks
    monkeypatch.setattr(module, "report_on_other_ranks", lambda *_, **__: calls.append(1))
    checker = Checker(Options(select=(code,), use_cache=False), wants_fixes=wants_fixes)
    assert checker.check(checker.named_files([str(write(tmp_path, TWO_HANGS))])).findings
    assert len(calls) == built
