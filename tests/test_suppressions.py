"""`# noqa` as flake8 reads it, `# raylint: ignore[...]`, and RAY002."""

import pytest
from sample_projects import HANGS, IMPORTS, LAUNCH, TRAIN_FUNC, notebook, reported, run, write

CALL = 'ray.train.report({"loss": 0.5})'
NOQA_FORMS = {
    f"{CALL}  # noqa": True,
    f"{CALL}  # NoQA:RAY301": True,
    f"{CALL}  # noqa: E501,RAY3 since it is a demo": True,
    f"{CALL}  # noqa: E501 RAY301": True,
    f"{CALL}  # type: ignore  # noqa: RAY301": True,
    f"{CALL}  # noqa: RAY": True,
    f"{CALL}  # noqa: missing-set-epoch": True,
    f"{CALL}  # noqa:  E501": True,
    f"{CALL}  # noqa E501": True,
    f"{CALL}  # noqa: ray301": False,
    f"{CALL}  # noqa: RAY3011": False,
    f"{CALL}  # noqa: E501; RAY301": False,
    f"{CALL}  # noqa: E501  # noqa: RAY301": False,
    f"{CALL}  #noqa": False,
    f"{CALL}  # flake8: noqa": False,
    f"{CALL}\n# flake8: noqa": True,
    f"{CALL}\n  # FLAKE8=NOQA: E501": True,
    f'{CALL}\n"""\n# flake8: noqa\n"""': True,
    f"# noqa\n        {CALL}": False,
    'ray.train.report({"note": "# noqa"})': True,
    "ray.train.report(  # noqa\n{})": True,
    "ray.train.report(\n{})  # noqa": False,
    "ray.train.report \\\n({})  # noqa": True,
    'ray.train.report({"note": """\n"""})  # noqa: RAY301': True,
    'ray.train.report({"note": f"""{1}\n"""})  # noqa: RAY301': True,
    "ray.train.report(  # a\\\n{})  # noqa": False,
}


def test_noqa_hides_what_it_hides_in_flake8(tmp_path):
    files = {f"form_{n}.py": HANGS.replace(CALL, form) for n, form in enumerate(NOQA_FORMS)}
    shown = {f"form_{n}.py" for n, hides in enumerate(NOQA_FORMS.values()) if not hides}
    write(tmp_path, {**files, ".git/": ""})
    for argv in (["raylint"], ["flake8", "--select", "RAY"]):
        lines = run(tmp_path, *argv).stdout.decode().splitlines()
        assert {line.removeprefix("./").partition(":")[0] for line in lines} == shown, argv


@pytest.mark.parametrize(
    ("comment", "codes"),
    [
        ("# raylint: ignore[RAY301]", []),
        ("#raylint:ignore [ report-on-some-ranks ] a demo", []),
        ("# raylint: ignore[RAY3]", []),
        ("# raylint: ignore", []),
        ("# noqa: E501  # raylint: ignore[RAY301]", []),
        ("# raylint: ignore[RAY301, RAY701]", ["RAY002"]),
        ("# raylint: ignore[RAY701]", ["RAY301", "RAY002"]),
        ("# raylint: ignore[RAY701, RAY002]", ["RAY301"]),
        ("# raylint: ignore[]", ["RAY301"]),
        ("# raylint: ignore[RAY301", ["RAY301"]),
        ("# raylint: ignored", ["RAY301"]),
        ("# raylint: ignore-next-line", ["RAY301"]),
        ('; "# raylint: ignore[RAY301]"', ["RAY301"]),
        ("# noqa: RAY301, E501", []),
        ("# noqa: RAY701", ["RAY301", "RAY002"]),
        ("# noqa: E501", ["RAY301"]),
    ],
)
def test_own_comment_and_unused_suppressions(comment, codes, tmp_path):
    write(tmp_path, {"train.py": HANGS.replace(CALL, f"{CALL}  {comment}")})
    found = reported(tmp_path, extend_select=("RAY002",))
    assert [line.split()[1] for line in found] == codes


def test_an_unused_suppression_is_found_in_a_file_without_ray_and_only_on_request(tmp_path):
    write(tmp_path, {"util.py": "x = 1  # noqa: RAY301\ny = 2  # noqa\n"})
    assert reported(tmp_path) == reported(tmp_path, "RAY0") == []
    assert reported(tmp_path, "ALL") == ["util.py:1 RAY002"]


def test_a_suppression_for_a_rule_that_is_not_selected_is_still_in_use(tmp_path):
    write(tmp_path, {"train.py": HANGS.replace(CALL, f"{CALL}  # noqa: RAY301")})
    assert reported(tmp_path, "RAY002") == []


def test_a_comment_acts_in_its_own_cell(tmp_path):
    elsewhere = "!echo it's fine\nx = 1\ny = 2  # noqa"
    write(tmp_path, {"a.ipynb": notebook(IMPORTS, elsewhere, TRAIN_FUNC, LAUNCH)})
    hidden = TRAIN_FUNC.replace(CALL, f"{CALL}  # noqa: RAY301")
    write(tmp_path, {"b.ipynb": notebook(IMPORTS, hidden, LAUNCH)})
    assert reported(tmp_path) == ["a.ipynb:3:3 RAY301"]


IGNORE = "# raylint: ignore[RAY301]"


@pytest.mark.parametrize(
    ("code", "codes"),
    [
        (f"{IGNORE}\n        {CALL}", []),
        (f"{IGNORE} a demo\n        # More words.\n\n        {CALL}", []),
        (f"ray.train.report(\n{{}}  {IGNORE}\n)", []),
        (f"ray.train.report(\n{IGNORE}\n{{}})", []),
        (f"print(\nray.train.report({{}}),\n)  {IGNORE}", []),
        (f"{IGNORE}\n        if (\n{CALL}\n): pass", []),
        (f"{IGNORE}\n        pass\n        {CALL}", ["RAY002", "RAY301"]),
        (f"{IGNORE}\n        with a:\n            {CALL}", ["RAY002", "RAY301"]),
        (f"# old()  {IGNORE}\n        {CALL}", ["RAY002", "RAY301"]),
        (f"with a:\n            b\n            {IGNORE}\n        {CALL}", ["RAY002", "RAY301"]),
        (f"print('(')  {IGNORE}\n        {CALL}", ["RAY002", "RAY301"]),
        (f"{CALL}\n        {IGNORE}", ["RAY301", "RAY002"]),
    ],
)
def test_own_comment_covers_one_statement(code, codes, tmp_path):
    write(tmp_path, {"train.py": HANGS.replace(CALL, code)})
    found = reported(tmp_path, extend_select=("RAY002",))
    assert [line.split()[1] for line in found] == codes


@pytest.mark.parametrize("formatter", ["ruff format --no-cache", "black"])
@pytest.mark.parametrize("width", ["30", "60", "200"])
def test_a_formatter_cannot_undo_it(formatter, width, tmp_path):
    pytest.importorskip(formatter.split()[0])
    call = 'ray.train.report({"loss": 0.5, "accuracy": 0.25}, checkpoint=None)'
    opened = call.replace("({", f"(  {IGNORE}\n{{")
    forms = [f"{call}  {IGNORE}", f"{IGNORE}\n        {call}", opened, f"x = [{call}]  {IGNORE}"]
    files = {f"form_{n}.py": HANGS.replace(CALL, form) for n, form in enumerate(forms)}
    write(tmp_path, {**files, "bare.py": HANGS.replace(CALL, call)})
    assert run(tmp_path, *formatter.split(), "--line-length", width, ".").returncode == 0
    assert (tmp_path / "form_2.py").read_text() != files["form_2.py"]
    (found,) = reported(tmp_path, extend_select=("RAY002",))
    assert found.startswith("bare.py") and found.endswith("RAY301")
