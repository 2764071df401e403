"""However a script is saved, it has the same findings, and a fix leaves it saved that way."""

import re

import pytest
from fixture_cases import check, checker_for
from sample_projects import HANGS, SHARES_A_LIST, run, write

from raylint.engine.repair import repair

TAIL = """\
try:
    import yaml
except ImportError:
    yaml = None
"""
PLAIN = f"# Trains.\n# WORD\n{SHARES_A_LIST}\n\n{TAIL}{HANGS}"


def declared(encoding, word, line="# -*- coding: {} -*-"):
    return lambda text: (
        text.replace("# Trains.", line.format(encoding)).replace("WORD", word).encode(encoding)
    )


def with_indent(unit):
    return lambda text: re.sub(r"(?m)^(?:    )+", lambda m: unit * (len(m[0]) // 4), text).encode()


def with_twin_spelling(text):
    """cp932 has two spellings of this sign, and Python encodes it as the other one."""
    return declared("cp932", "WORD")(text).replace(b"WORD", b"\x87\x90\x95\x5c")


WAYS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "lone CR": lambda text: text.replace("\n", "\r").encode(),
    "one CRLF": lambda text: text.replace("None\n", "None\r\n").encode(),
    "first line in CRLF": lambda text: text.replace("\n", "\r\n", 1).encode(),
    "no last line end": lambda text: text.rstrip("\n").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "latin-1": declared("latin-1", "d\u00e9j\u00e0 \x85"),
    "cp1252 by vim": declared("cp1252", "\u20ac", "# vim: set fileencoding={} :"),
    "gbk": declared("gbk", "\u8bad\u7ec3"),
    "cp932": with_twin_spelling,
    "tabs": with_indent("\t"),
    "two spaces": with_indent("  "),
    "form feeds": lambda text: re.sub(r"(?m)^(?=def |try|@|from )", "\f", text).encode(),
    "space before colon": lambda text: text.replace("Error:", "Error  :").encode(),
    "other line breaks": lambda text: text.replace("WORD", "\u2028\x0b\x1c\x85").encode(),
    "non-ASCII names": lambda text: (
        text.replace("train_func", "\u8bad\u7ec3").replace("sizes", "gr\u00f6\u00dfen").encode()
    ),
}


def fixed(folder, data):
    path = str(write(folder, {"train.py": data}) / "train.py")
    return repair(checker_for(), [path]).changes[path].after


@pytest.mark.parametrize("way", WAYS)
def test_same_findings(way, tmp_path):
    plain, saved = (
        [
            (f.code, f.span.start.row, bool(f.fix))
            for f in check(write(tmp_path, {"train.py": data}))
        ]
        for data in (PLAIN, WAYS[way](PLAIN))
    )
    assert saved == plain == [("RAY701", 8, True), ("RAY301", 21, True)]


@pytest.mark.parametrize("way", WAYS)
def test_a_fix_keeps_every_other_byte(way, tmp_path):
    expected = WAYS[way](fixed(tmp_path, PLAIN).decode())
    assert fixed(tmp_path, WAYS[way](PLAIN)) == expected


def test_columns_count_code_points(tmp_path):
    text = HANGS.replace("ray.train.report", "x = '\U0001f600\u00e9'; ray.train.report")
    (finding,) = check(write(tmp_path, {"train.py": text}), "RAY301")
    assert finding.span.start == (7, 19)


def test_the_command_writes_those_bytes(tmp_path):
    expected = {
        f"{n}.py": way(fixed(tmp_path, PLAIN).decode()) for n, way in enumerate(WAYS.values())
    }
    folder = write(tmp_path / "all", {f"{n}.py": way(PLAIN) for n, way in enumerate(WAYS.values())})
    assert run(folder, "raylint", "--fix").returncode == 0
    assert {name: (folder / name).read_bytes() for name in expected} == expected


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (PLAIN.replace("WORD", "\u00e9").encode("latin-1"), "0xe9 is not valid utf-8"),
        (b"# coding: klingon\n" + HANGS.encode(), "unknown encoding, klingon"),
        (b"# coding: hex\n" + HANGS.encode(), "unknown encoding, hex"),
        (HANGS.encode() + b"\0", "null bytes"),
    ],
    ids=["undeclared", "unknown", "not text", "null"],
)
def test_a_file_that_cannot_be_decoded_says_why(data, cause, tmp_path):
    (finding,) = check(write(tmp_path, {"train.py": data}))
    assert finding.code == "RAY001" and cause in finding.message
