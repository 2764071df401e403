"""`raylint --server`, through a real client."""

import os
import sys

import pytest
from front_cases import (
    ACROSS_FILES,
    CLEAN,
    DEFAULT,
    FIXED_DEFAULT,
    HANG,
    LAUNCHER,
    SHARED_DEFAULT,
    notebook,
)
from lsp_client import SERVER, Client
from lsprotocol import types
from pygls.exceptions import JsonRpcException

CALL = 'ray.train.report({"loss": 1.0})'
FIX = "RAY301: report on the other ranks too, without a checkpoint"
IGNORE = "Ignore RAY301 on this line"
FIX_ALL = "Fix all that raylint can"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Client(tmp_path_factory.mktemp("editor")) as client:
        yield client


@pytest.fixture
def client(shared, project):
    """One server for most tests, as for a day's work. Each test has its own project."""
    shared.folder = project.folder
    yield shared
    for uri in list(shared.versions):
        shared.close(uri)


def fixed(project, text, *argv):
    """What `--fix` makes of it."""
    project.write({"by_the_command.py": text}).raylint("--fix", "by_the_command.py", *argv)
    return project.read("by_the_command.py")


def patched(code):
    """The command of a server in which this has run first."""
    return sys.executable, "-c", f"{code}\nimport raylint.cli\nraylint.cli.run()", "--server"


def test_a_finding_comes_and_goes_as_it_is_typed(client, project):
    assert client.open("a.py", CLEAN).codes("a.py") == []
    (found,) = client.replace("a.py", CLEAN, HANG).diagnostics("a.py")
    (cause,) = found.related_information
    assert (found.code, found.source, found.severity) == ("RAY301", "raylint", 1)
    assert client.text_at("a.py", found.range) == CALL
    assert client.text_at(cause.location.uri, cause.location.range) == "rank == 0"
    assert client.replace("a.py", "rank == 0", "rank == ").codes("a.py") == ["RAY001"]
    assert client.replace("a.py", "rank == ", "True").codes("a.py") == []
    assert sorted(os.listdir(project.folder)) == ["pyproject.toml", "requirements.txt"]


def test_an_edit_causes_findings_in_another_open_file(client, project):
    project.write(ACROSS_FILES)
    client.open("launch.py", LAUNCHER.replace("=2", "=1")).open("loop.py")
    assert client.codes("loop.py") == []
    client.replace("launch.py", "=1", "=2").comes_to_show("loop.py", ["RAY302"])
    causes = client.diagnostics("loop.py")[0].related_information
    assert [each.location.uri for each in causes] == [*map(client.uri, ["loop.py", "checks.py"])]


def test_a_job_s_finding_in_a_closed_file_goes_when_the_job_is_closed(client, project):
    project.write(ACROSS_FILES)
    client.open("launch.py").comes_to_show("loop.py", ["RAY302"])
    client.close("launch.py")
    client.comes_to_show("loop.py", [])


def test_a_file_becomes_a_launcher_through_an_edit_to_another(client, project):
    launcher = LAUNCHER.replace("from loop import train_func\n\n", "def start(job):\n    ")
    main = "from launch import start\nfrom loop import train_func\n\nstart(train_func)\n"
    project.write({**ACROSS_FILES, "main.py": main})
    client.open("launch.py", launcher.replace("start", "begin").replace("train_func", "job"))
    assert client.open("main.py").codes("main.py") == []
    client.replace("launch.py", "begin", "start").comes_to_show("loop.py", ["RAY302"])


def test_closing_and_opening_again(client):
    assert client.open("a.py", HANG).codes("a.py") == ["RAY301"]
    client.close("a.py")
    assert client.open("a.py", HANG).codes("a.py") == ["RAY301"]
    client.close("a.py")
    client.comes_to_show("a.py", [])


def test_changes_on_disk_are_noticed_unannounced(client, project):
    project.write(ACROSS_FILES)
    assert client.open("loop.py").codes("loop.py") == ["RAY302"]
    project.write({"raylint.toml": 'ignore = ["RAY302"]'})
    client.comes_to_show("loop.py", [])
    project.write({"raylint.toml": ""})
    client.comes_to_show("loop.py", ["RAY302"])
    os.remove("checks.py")
    os.remove("loop.py")
    client.comes_to_show("loop.py", [])


def test_a_changed_pin_and_a_changed_baseline(client, project):
    project.write({"a.py": "from ray.air import session\nfrom ray.train import UserCallback\n"})
    before = client.open("a.py").codes("a.py")
    project.write({"requirements.txt": "ray==2.10.0\n"})
    after = [each["code"] for each in project.raylint("--output-format", "json").json]
    event = types.FileEvent(client.uri("requirements.txt"), types.FileChangeType.Changed)
    client.lsp.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    assert before != after != []
    client.comes_to_show("a.py", after)
    project.set('baseline = "known.json"')
    client.comes_to_show("a.py", ["RAY001"])
    project.raylint("--write-baseline", "known.json")
    client.comes_to_show("a.py", [])


def test_bad_settings_are_said_and_silence_no_other_project(client, project):
    project.write({"bad/raylint.toml": "selct = []", "bad/setup.cfg": ""})
    client.open("bad/a.py", HANG).open("a.py", HANG)
    assert client.codes("a.py") == ["RAY301"]
    assert "unknown setting `selct`" in client.diagnostics("bad/a.py")[0].message
    assert client.actions("bad/a.py", 8) == {}
    assert FIX in client.actions("a.py", 8)


def test_which_buffers_are_checked(client):
    client.open(".venv/lib/a.py", HANG).open("git:/a.py", HANG).open("a.md", HANG, "markdown")
    assert client.open("untitled:Untitled-1", HANG).codes("untitled:Untitled-1") == ["RAY301"]
    assert client.open("script", HANG).codes("script") == ["RAY301"]
    assert client.codes(".venv/lib/a.py") == []
    assert client.published.keys().isdisjoint(map(client.uri, ["git:/a.py", "a.md"]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_positions_are_in_the_chosen_encoding(project, encoding):
    text = HANG.replace(CALL, f'x = "é\U0001f600\u2028"; {CALL}').replace("\n\n\n", "\n\f\n\n")
    text = text.replace("\n", "\r\n").rstrip()
    with Client(project.folder, encoding=encoding, versioned=False) as client:
        assert client.capabilities.position_encoding == encoding
        client.open("a.py", f"\ufeff{text}").replace("a.py", "loss", "\U0001f600")
        (found,) = client.diagnostics("a.py")
        assert client.text_at("a.py", found.range) == CALL.replace("loss", "\U0001f600")
        expected = fixed(project, client.texts[client.uri("a.py")])
        assert client.result_of(client.actions("a.py", 8)[FIX]) == {"a.py": expected}


def test_a_quick_fix_mends_one_finding_and_fix_all_the_rest(client, project):
    text = DEFAULT + HANG
    actions = client.open("a.py", text).actions("a.py", 14)
    assert list(actions) == [FIX, IGNORE, FIX_ALL]
    assert actions[FIX].is_preferred
    assert client.result_of(actions[FIX]) == {"a.py": fixed(project, text, "--select", "RAY301")}
    assert client.result_of(actions[FIX_ALL]) == {"a.py": fixed(project, text)}
    assert list(client.actions("a.py", 1, only=["source.fixAll"])) == [FIX_ALL]
    assert client.actions("a.py", 1, only=["quickfix"]) == {}
    assert client.actions("a.py", 14, only=["refactor"]) == {}


def test_an_unsafe_fix_is_offered_as_such_and_is_not_in_fix_all(client, project):
    fix, _ = client.open("a.py", SHARED_DEFAULT).actions("a.py", 6).values()
    assert fix.title.endswith("(unsafe)") and not fix.is_preferred
    assert client.result_of(fix) == {"a.py": fixed(project, SHARED_DEFAULT, "--unsafe-fixes")}
    project.set("unsafe-fixes = true")
    assert FIX_ALL in client.actions("a.py", 6)


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("", "  # raylint: ignore[RAY301]"),
        ("  # raylint: ignore[RAY4]  # why", "  # raylint: ignore[RAY4, RAY301]  # why"),
    ],
)
def test_ignore_on_this_line(client, comment, expected):
    text = HANG.replace(CALL, CALL + comment)
    after = client.result_of(client.open("a.py", text).actions("a.py", 8)[IGNORE])["a.py"]
    assert after == HANG.replace(CALL, CALL + expected)
    assert client.replace("a.py", text, after).codes("a.py") == []


def test_hover(client, project):
    client.open("a.py", f"{HANG}# raylint: ignore[RAY701]\n").diagnostics("a.py")
    assert client.hover("a.py", 8, 12) == project.raylint("--explain", "RAY301").out
    assert client.hover("a.py", 12, 21).startswith("# RAY701")
    assert client.hover("a.py", 1, 1) is client.hover("a.py", 99, 99) is None
    assert client.hover("never_opened.py", 1, 1) is None


def test_a_notebook_s_cells(client):
    head, tail = HANG.split("\n\n\n", 1)
    texts = {"cell:0": "# Tour", "cell:1": f"%pip install ray\n{head}", "cell:2": tail}
    kinds = [types.NotebookCellKind.Markup, *[types.NotebookCellKind.Code] * 2]
    cells = list(map(types.NotebookCell, kinds, texts))
    uri, items = client.uri("a.ipynb"), [client.item(*each) for each in texts.items()]
    document = types.NotebookDocument(uri, "jupyter-notebook", 1, cells)
    client.lsp.notebook_document_did_open(types.DidOpenNotebookDocumentParams(document, items))

    def change(**parts):
        event = types.NotebookDocumentChangeEvent(cells=types.NotebookDocumentCellChanges(**parts))
        version = types.VersionedNotebookDocumentIdentifier(2, uri)
        client.lsp.notebook_document_did_change(
            types.DidChangeNotebookDocumentParams(version, event)
        )

    assert client.capabilities.notebook_document_sync is not None
    assert client.text_at("cell:2", client.diagnostics("cell:2")[0].range) == CALL
    assert "else:" in client.result_of(client.actions("cell:2", 4)[FIX])["cell:2"]

    added = types.NotebookCellArrayChange(1, 0, [types.NotebookCell(kinds[1], "cell:new")])
    opened = [client.item("cell:new", DEFAULT)]
    change(structure=types.NotebookDocumentCellChangeStructure(added, opened))
    assert client.codes("cell:new") == ["RAY701"]
    (action,) = client.actions("cell:1", only=["notebook.source.fixAll"]).values()
    assert client.result_of(action).keys() == {"cell:new", "cell:2"}
    assert client.result_of(action)["cell:new"] == FIXED_DEFAULT

    typed = client.replacement("cell:2", "rank == 0", "True")
    change(text_content=[types.NotebookDocumentCellContentChanges(*typed)])
    assert client.codes("cell:2") == []

    closed = types.DidCloseNotebookDocumentParams(types.NotebookDocumentIdentifier(uri), [])
    client.lsp.notebook_document_did_close(closed)
    client.comes_to_show("cell:new", [])


def test_a_notebook_that_is_shown_as_json_or_as_one_script(client, project):
    (found,) = client.open("a.ipynb", notebook(DEFAULT), "json").diagnostics("a.ipynb")
    assert client.text_at("a.ipynb", found.range) == "layers: list = [8, 4]"
    assert client.actions("a.ipynb", found.range.start.line + 1) == {}
    project.write(
        {"jobs/loop.py": ACROSS_FILES["loop.py"], "jobs/checks.py": ACROSS_FILES["checks.py"]}
    )
    client.open(".virtual_documents/jobs/b.ipynb", LAUNCHER)
    client.comes_to_show("jobs/loop.py", ["RAY302"])


def test_what_was_assumed_is_logged(client, project):
    os.remove("requirements.txt")
    client.open("a.py", "from ray.train import no_such_name\n" + HANG).diagnostics("a.py")
    client.hover("a.py", 1, 1)
    assert any("raylint assumed" in each for each in client.log)


def test_malformed_messages_do_not_end_it(client, monkeypatch):
    for body in (
        b"{",
        b"[]",
        b"\xff",
        b"{}",
        b'{"jsonrpc": "2.0", "method": "textDocument/didOpen"}',
    ):
        client.send_bytes(body)
    for method in (types.TEXT_DOCUMENT_HOVER, "no/such/method"):
        with pytest.raises(JsonRpcException), monkeypatch.context() as unchecked:
            unchecked.setattr(client.lsp.protocol, "get_message_type", lambda method: None)
            client.ask(method, {"position": "here"})
    client.item("never_opened.py", "x")
    client.replace("never_opened.py", "x", "y")
    assert client.open("a.py", HANG).codes("a.py") == ["RAY301"]


@pytest.mark.parametrize("module", ["entry._runs", "checker.merged_findings"])
def test_a_bug_is_a_finding_and_does_not_end_it(project, module):
    code = (
        f"import os, raylint.engine.{module.partition('.')[0]}\nreal = raylint.engine.{module}\n"
        f"raylint.engine.{module} = lambda *a: print('noise') or "
        "(1 / 0 if os.path.exists('bug') else real(*a))"
    )
    project.write({"bug": ""})
    with Client(project.folder, patched(code)) as client:
        (found,) = client.open("a.py", HANG).diagnostics("a.py")
        assert "a bug in raylint: ZeroDivisionError" in found.message
        os.remove("bug")
        assert client.replace("a.py", "1.0", "2.0").codes("a.py") == ["RAY301"]


def test_only_what_an_edit_touches_is_analysed_and_stale_work_is_dropped(project):
    code = (
        "import os, time, raylint.engine.pool as pool\nreal = pool.check_entry\n"
        "def logged(entry, *rest):\n"
        "    with open('analysed', 'a') as log: print(os.path.basename(entry.path), file=log)\n"
        "    while os.path.exists('hold'): time.sleep(0.01)\n"
        "    return real(entry, *rest)\n"
        "pool.check_entry = logged"
    )
    with Client(project.folder, patched(code)) as client:
        client.open("a.py", HANG).open("b.py", HANG).diagnostics("b.py")
        project.write({"analysed": "", "hold": ""})
        for number in range(20):
            client.replace("a.py", "TorchTrainer(", f"x = {number}\nTorchTrainer(")
        assert client.hover("b.py", 8, 12)  # It answers while it works, and has read every edit.
        os.remove("hold")
        client.diagnostics("a.py")
    assert project.read("analysed").split() in (["a.py"], ["a.py", "a.py"])
    assert {v for uri, v in client.history if uri == client.uri("a.py")} == {1, 21}


@pytest.mark.parametrize(("politely", "status"), [(True, 0), (False, 1)])
def test_options_hold_and_it_ends_with_its_editor(project, politely, status):
    with Client(project.folder, (*SERVER, "--stdio", "--select", "RAY7")) as client:
        assert client.open("a.py", DEFAULT + HANG).codes("a.py") == ["RAY701"]
        assert client.stop(politely) == status


def test_without_the_extra_it_says_how_to_get_it(project):
    result = project.run(*patched("import sys; sys.modules['pygls'] = None"))
    assert (result.status, result.out) == (2, "")
    assert "raylint[server]" in result.err


def test_a_plain_run_imports_none_of_it(project):
    probe = "import sys, raylint.cli; raylint.cli.main([]); print(*sys.modules)"
    modules = project.write({"a.py": HANG}).run(sys.executable, "-c", probe).out.split()
    assert "raylint.cli" in modules
    assert {"pygls", "lsprotocol", "raylint.server"}.isdisjoint(modules)
