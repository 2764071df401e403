"""The server's findings equal the command line's, word for word, on every fixture.

The command line's are those in the snapshots, so that no fixture is analysed twice here.
"""

import os
import re
from pathlib import Path

import pytest
from fixture_cases import CASES
from lsp_client import Client
from pygls.uris import to_fs_path

SNAPSHOTS = Path(__file__).parent.parent / "snapshots"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with Client(tmp_path_factory.mktemp("editor"), encoding="utf-32") as client:
        yield client


def place(uri, where, folder):
    name = Path(os.path.relpath(to_fs_path(uri), folder)).as_posix()
    start, end = (f"{each.line + 1}:{each.character + 1}" for each in (where.start, where.end))
    return f"{name}:{start}-{end}"


def described(client, case, folder):
    client.folder = case.write(folder)
    names = [name for name in case.files if name.endswith((".py", ".ipynb"))]
    for name in names:
        client.open(name, language="python" if name.endswith(".py") else "json")
    for name in names:
        client.diagnostics(name)
    client.hover(names[0], 1, 1)  # Its answer comes after the diagnostics of every other file.
    own = (uri for uri in client.published if uri.startswith(f"{folder.as_uri()}/"))
    for uri in sorted(own, key=to_fs_path):
        # A fixture with a pyproject.toml of its own has every rule on.
        for found in (d for d in client.published[uri].diagnostics if d.code == case.code):
            yield f"{case.name}: {place(uri, found.range, folder)} {found.message}\n"
            for cause in found.related_information:
                where = place(cause.location.uri, cause.location.range, folder)
                yield f"    cause: {where} {cause.message}\n"
    for name in names:
        client.close(name)


@pytest.mark.parametrize("code", sorted({case.code for case in CASES}))
def test_findings_are_the_command_line_s(client, code, tmp_path):
    cases = (case for case in CASES if case.code == code)
    shown = "".join(
        line for case in cases for line in described(client, case, tmp_path / case.name)
    )
    recorded = (SNAPSHOTS / f"{code}.txt").read_text(encoding="utf-8")
    assert shown == re.sub(r"(?m)^    (un)?safe fix: .*\n", "", recorded)
