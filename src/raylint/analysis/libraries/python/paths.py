"""Strings and paths. A path is kept as its pieces, so that a rule can see where it starts."""

from __future__ import annotations

import posixpath
import re

from raylint.analysis.machine.operators import filled, fold, joined, joined_path
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import models
from raylint.analysis.outside.results import pure_result
from raylint.analysis.trace.logic import FALSE, TRUE
from raylint.analysis.trace.paths import (
    is_absolute_folder,
    known_text,
    leading_text,
    start_of,
)
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import Const, Kind, Text, Value, default_of, fixed, kind_of
from raylint.knowledge.libraries.python import PATH_RESOLVERS
from raylint.knowledge.library import under, words

_FOLDED_METHODS = frozenset(
    {"lower", "upper", "strip", "lstrip", "rstrip", "startswith", "endswith", "isdigit"}
)
_GIVES_TEXT = words("join replace format title zfill removeprefix removesuffix")
_FORMAT_FIELD = re.compile(r"\{[^{}]*\}")


@models("os.path.join", under("pathlib", "Path PurePath PosixPath"), "path.joinpath")
def _join(m: Machine, call: Call) -> Value | None:
    pieces = [*([call.receiver] if call.receiver else []), *call.args.positional]
    if call.args.more_positional is not None:
        pieces.append(call.args.more_positional)
    return joined_path(m, pieces or [Const(".")], is_path=call.name != "os.path.join")


@models(PATH_RESOLVERS, "os.path.expanduser", "path.expanduser")
def _absolute(m: Machine, call: Call) -> Value | None:
    """A relative path gets a first piece that stands for the folder it is resolved against."""
    path = call.receiver or call.args.first
    if path is None:
        return None
    is_path, start = call.receiver is not None, leading_text(path)
    if start.startswith("/") or (start and call.name.endswith("expanduser")):
        whole = known_text(path)
        return joined(m, [Const(posixpath.normpath(whole)) if whole else path], is_path)
    if is_absolute_folder(start_of(path)):
        return joined(m, [path], is_path)
    if not start:
        return joined(m, [pure_result(m, call)], is_path)
    working = pure_result(m, call)
    working.how = How.WORKING_DIRECTORY
    return joined(m, [working, Const("/"), path], is_path)


@models(under("pathlib.Path", "home cwd"))
def _special_folder(m: Machine, call: Call) -> Value:
    return joined(m, [pure_result(m, call)], is_path=True)


@models("os.getcwd", "tempfile.gettempdir", "tempfile.mkdtemp")
def _folder(m: Machine, call: Call) -> Value:
    folder = pure_result(m, call)
    folder.kind = Kind.TEXT
    return folder


@models("os.path.dirname")
def _dirname(m: Machine, call: Call) -> Value | None:
    text = known_text(call.args.first)
    if text is None:
        return _folder_above(m, call.args.first, is_path=False)
    return Const(posixpath.dirname(text))


def _folder_above(m: Machine, path: Value | None, is_path: bool) -> Value | None:
    """For a path that is not known whole, but whose last name is, but for numbers in it."""
    parts = list(path.parts) if type(path) is Text else []
    while parts:
        last = parts.pop()
        folder, slash, _ = fixed(last, "").rpartition("/")
        if slash:
            return joined(m, [*parts, Const(folder)] if folder else parts or [Const("/")], is_path)
        if type(last) is not Const and kind_of(last) is not Kind.NUMBER:
            break
    return None


@models("path.with_name")
def _sibling(m: Machine, call: Call) -> Value | None:
    folder = call.receiver and text_attribute(m, call.receiver, "parent")
    return folder and joined_path(m, [folder, *call.args.positional], is_path=True)


@models("os.path.normpath", "path.as_posix")
def _same_path(m: Machine, call: Call) -> Value | None:
    path = call.receiver or call.args.first
    return path and joined(m, [path])


def text_attribute(m: Machine, value: Value, name: str) -> Value | None:
    if type(value) is not Text or not value.is_path or name not in ("parent", "parents"):
        return None
    if (text := known_text(value)) is None:
        return _folder_above(m, value, is_path=True) if name == "parent" else None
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
    if not hasattr(str, method):
        return None
    result = pure_result(m, call)
    result.kind = Kind.TEXT if method in _GIVES_TEXT else Kind.ANY
    return result


@models("os.path.isabs", "path.is_absolute")
def _is_absolute(m: Machine, call: Call) -> Value | None:
    def test(path: Value) -> Value:
        start = leading_text(path)
        return m.boolean(TRUE if start[0] == "/" else FALSE) if start else pure_result(m, call)

    path = call.receiver or call.args.first
    return path and m.each(path, call.site, test)
