"""Strings and paths. A path is kept as its pieces, so that a rule can see where it starts."""

from __future__ import annotations

import posixpath
import re

from raylint.analysis.libraries.registry import models, new_object, pure_result
from raylint.analysis.machine.operators import (
    filled,
    fold,
    joined,
    joined_path,
    known_text,
    leading_text,
)
from raylint.analysis.machine.state import Machine, kind_of
from raylint.analysis.trace import Call
from raylint.analysis.values import Const, Kind, Text, Value, default_of, fixed
from raylint.knowledge.names import under

TEMPORARY_DIRECTORY = "tempfile.TemporaryDirectory"
_FOLDED_METHODS = frozenset(
    {"lower", "upper", "strip", "lstrip", "rstrip", "startswith", "endswith", "isdigit"}
)
_FORMAT_FIELD = re.compile(r"\{[^{}]*\}")


@models("os.path.join", under("pathlib", "Path PurePath PosixPath"), "path.joinpath")
def _join(m: Machine, call: Call) -> Value | None:
    pieces = [*([call.receiver] if call.receiver else []), *call.args.positional]
    if call.args.more_positional is not None:
        pieces.append(call.args.more_positional)
    return joined_path(m, pieces or [Const(".")], is_path=call.name != "os.path.join")


@models(
    under("os.path", "abspath realpath expanduser"), under("path", "resolve absolute expanduser")
)
def _absolute(m: Machine, call: Call) -> Value | None:
    """A relative path gets a first piece that stands for the folder it is resolved against."""
    path = call.receiver or call.args.first
    if path is None:
        return None
    is_path, start = call.receiver is not None, leading_text(path)
    if start.startswith("/") or (start and call.name.endswith("expanduser")):
        whole = known_text(path)
        return joined(m, [Const(posixpath.normpath(whole)) if whole else path], is_path)
    if not start:
        return joined(m, [pure_result(m, call)], is_path)
    return joined(m, [pure_result(m, call), Const("/"), path], is_path)


@models(under("pathlib.Path", "home cwd"))
def _special_folder(m: Machine, call: Call) -> Value:
    return joined(m, [pure_result(m, call)], is_path=True)


@models("os.getcwd", "tempfile.gettempdir", "tempfile.mkdtemp")
def _folder(m: Machine, call: Call) -> Value:
    folder = pure_result(m, call)
    folder.kind = Kind.TEXT
    return folder


@models(TEMPORARY_DIRECTORY)
def _temporary_directory(m: Machine, call: Call) -> Value:
    """The object also stands for its path, so that a path shows whether its folder is gone."""
    folder = new_object(m, call)
    folder.slots["name"] = joined(m, [folder])
    return folder


@models("os.path.dirname")
def _dirname(m: Machine, call: Call) -> Value | None:
    text = known_text(call.args.first)
    return None if text is None else Const(posixpath.dirname(text))


@models("os.path.normpath", "path.as_posix")
def _same_path(m: Machine, call: Call) -> Value | None:
    path = call.receiver or call.args.first
    return path and joined(m, [path])


def text_attribute(m: Machine, value: Value, name: str) -> Value | None:
    text = known_text(value) if type(value) is Text and value.is_path else None
    if text is None or name not in ("parent", "parents"):
        return None
    parents = []
    while text != (text := posixpath.dirname(text)):
        parents.append(joined(m, [Const(text or ".")], is_path=True))
    return m.sequence(parents, "tuple") if name == "parents" else next(iter(parents), value)


def text_method(m: Machine, call: Call) -> Value | None:
    text, method = call.receiver, call.method
    if text is None or not (kind_of(text) is Kind.TEXT or type(fixed(default_of(text))) is str):
        return None
    if method == "format" and type(template := fixed(text)) is str:
        named = [
            call.args.keywords.get(f[1:-1].partition(":")[0])
            for f in _FORMAT_FIELD.findall(template)
        ]
        fields = list(filter(None, named)) if all(named) else call.args.values
        return filled(m, _FORMAT_FIELD.split(template), fields)
    if method in _FOLDED_METHODS:
        return fold(m, method, getattr(str, method), [text, *call.args.positional])
    return pure_result(m, call) if hasattr(str, method) else None
