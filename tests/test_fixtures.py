"""Runs every fixture as it is, and again in each way that must not change what is found."""

import re
import subprocess
import sys

import libcst as cst
import pytest
from fixture_cases import CASES, MARKER, check, checker_for, places

from raylint.analysis.syntax.lexical import FileNames
from raylint.engine.repair import repair
from raylint.rules.catalog import catalog
from raylint.source.document import Document
from raylint.source.parsing import ParsedFile
from raylint.source.syntax import comments_in

FIRING = [case for case in CASES if case.expected]
every_case = pytest.mark.parametrize("case", CASES, ids=str)
every_firing_case = pytest.mark.parametrize("case", FIRING, ids=str)


def assert_as_expected(case, folder, grades=True):
    found = places(check(folder, case.code), folder)
    expected = {
        place: (grade if grades else None) or found.get(place)
        for place, grade in case.expected.items()
    }
    assert found == expected


def fixed(case, folder):
    checker = checker_for(case.code, unsafe_fixes=True)
    return repair(checker, checker.named_files([str(folder)]))


def with_aliases(text):
    """Gives every name that is imported from Ray or torch another name."""
    document = Document("fixture.py", MARKER.sub("", text).encode())
    file = ParsedFile(document)
    names = FileNames(file)
    ends = set()
    for each in names.imports.values():
        scope = next(names.scopes_around(each.statement))
        is_only_binding = names.bindings(each.name, each.statement) == [each.alias]
        is_plain = each.alias.asname is None and each.meaning == each.loaded
        uses = list(names.uses(each.name, scope))
        is_library = each.loaded.startswith(("ray.", "torch.", "dataclasses."))
        if is_library and is_plain and is_only_binding and uses:
            ends.add((file.extent(each.alias.name)[1], f" as {each.name}_alias"))
            ends.update((file.extent(use)[1], "_alias") for use in uses)
    result = file.text
    for offset, suffix in sorted(ends, reverse=True):
        result = result[:offset] + suffix + result[offset:]
    cst.parse_module(result)
    return result.encode()


def as_windows_saves_it(text):
    text = re.sub(r"^(?:    )+", lambda m: "\t" * (len(m[0]) // 4), text, flags=re.MULTILINE)
    return MARKER.sub("", text).replace("\n", "\r\n").encode("utf-8-sig")


@every_case
def test_findings(case, tmp_path):
    assert_as_expected(case, case.write(tmp_path))


@every_case
def test_with_aliased_imports(case, tmp_path):
    assert_as_expected(case, case.write(tmp_path, with_aliases), grades=False)


@every_case
def test_with_bom_crlf_and_tabs(case, tmp_path):
    assert_as_expected(case, case.write(tmp_path, as_windows_saves_it))
    for change in fixed(case, tmp_path).changes.values() if case.expected else ():
        assert change.after.startswith(b"\xef\xbb\xbf")
        assert not re.search(rb"(?<!\r)\n", change.after)


@every_firing_case
@pytest.mark.parametrize("comment", ["# noqa: {}", "# raylint: ignore[{}]"])
def test_suppressed(case, comment, tmp_path):
    case.write(tmp_path, lambda text: MARKER.sub("  " + comment.format(case.code), text).encode())
    result = fixed(case, tmp_path)
    assert (result.outcome.findings, result.changes) == ([], {})


@pytest.mark.parametrize("case", [c for c in FIRING if len(c.scripts) > 1], ids=str)
def test_a_file_alone_gets_the_same_findings(case, tmp_path):
    together = check(case.write(tmp_path), case.code)
    for name in case.scripts:
        path = str(tmp_path / name)
        alone = check(tmp_path, case.code, only=path)
        own = [f for f in together if f.span.path == path]
        # A fix that spans files is withheld unless all of them are named.
        spanning = [f for f in own if f.fix and any(e.span.path != path for e in f.fix.edits)]
        assert [f for f in alone if f.span.path == path] == [
            f._replace(fix=None) if f in spanning else f for f in own
        ]


@every_firing_case
def test_after_its_own_fix(case, tmp_path):
    before = places(check(case.write(tmp_path), case.code), tmp_path)
    result = fixed(case, tmp_path)
    assert len(result.outcome.findings) == list(before.values()).count("no-fix")
    for path, change in result.changes.items():
        compile(change.after, path, "exec")
        assert not comments_in(change.before.decode()) - comments_in(change.after.decode())
        (tmp_path / path).write_bytes(change.after)
    assert fixed(case, tmp_path).changes == {}
    for name, text in case.files.items():
        if name.endswith(".fixed"):
            assert (tmp_path / name.removesuffix(".fixed")).read_text(encoding="utf-8") == text


def test_flake8_gives_the_same_findings_at_the_same_columns(tmp_path):
    for case in CASES:
        case.write(tmp_path / str(case))
    own, through_flake8 = (
        subprocess.run([sys.executable, "-m", *argv], cwd=tmp_path, capture_output=True, text=True)
        for argv in (["raylint", "--output-format", "concise"], ["flake8", "--select", "RAY"])
    )
    lines = sorted(line.removeprefix("./") for line in through_flake8.stdout.splitlines())
    assert lines == sorted(own.stdout.splitlines())
    assert len(lines) >= len(FIRING)


@pytest.mark.parametrize("code", [code for code in catalog() if not code.startswith("RAY0")])
def test_each_rule_has_as_many_silent_fixtures_as_firing(code):
    firing = [case for case in FIRING if case.code == code]
    assert 0 < len(firing) <= len([case for case in CASES if case.code == code]) - len(firing)
