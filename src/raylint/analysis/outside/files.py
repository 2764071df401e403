"""Finds the config file that a call loads, and gives its contents as defaults."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from raylint.analysis.machine.state import Machine
from raylint.analysis.trace.defaults import default_option, stated_at, with_defaults
from raylint.analysis.trace.gaps import Gap, Why
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    REST,
    Dict,
    Text,
    Unknown,
    Value,
    default_of,
    fixed,
    made_by,
)
from raylint.errors import UnreadableFile
from raylint.findings import Span
from raylint.knowledge.libraries.python import PATH_RESOLVERS
from raylint.project.toml import parse_toml
from raylint.source.data import OPAQUE, Datum, parsed_with, read_data
from raylint.source.parsing import Site

_OPENERS = ("builtins.open", "io.open", "codecs.open")
_SAME_FILE = (*PATH_RESOLVERS, "os.path.expanduser", "path.expanduser")
_PLACEHOLDER = re.compile(r"\$[{A-Z_]|\{\{|^\{\w*\}|^<.*>")
_LONGEST_LIST = 6
Leaf = Callable[[Datum], Value]


def loaded(m: Machine, call: Call, language: str) -> Value | None:
    """The model of a call whose first argument is an open file, or the text that one held."""
    return loaded_from(m, call, path_behind(m, call.args.first), language)


def loaded_from(m: Machine, call: Call, path: Value | None, language: str) -> Value | None:
    file = find_file(m, path)
    datum = read_config(m, file, language, call.site) if file else None
    if file is None and language == "YAML" and _must_be_given(path):
        datum = _only_candidate(m, call.site)
    return as_value(m, datum, call.site) if datum and datum.entries else None


def _must_be_given(path: Value | None) -> bool:
    """Whether it is a word of the command line that has no default."""
    if type(path) is not Unknown or path.default is not None or path.how is How.ARGUMENT:
        return False
    is_from_argv = path.how is How.SUBSCRIPT and path.inputs[0].type_name == "sys.argv"
    return is_from_argv or (path.made_by is not None and path.made_by.method == "add_argument")


def _only_candidate(m: Machine, site: Site) -> Datum | None:
    """The repository's one YAML file, if the code names each of its top-level keys."""
    main, workspace = m.modules.main.file, m.modules.workspace
    path = workspace.only_yaml(main.path)
    if path is None or not workspace.is_config(path, main.path):
        return None
    try:
        documents = read_data(path, workspace.read_config(path), "YAML")
    except (OSError, UnreadableFile):
        return None  # Nothing says that this is the file, so it is worth no note.
    named = set(re.findall(r"""["'](\w+)["']""", main.text + site.file.text))
    return documents[0] if len(documents) == 1 and documents[0].entries.keys() <= named else None


def path_behind(m: Machine, source: Value | None) -> Value | None:
    call = default_option(m.logic, source, m.path).made_by if source is not None else None
    if call is None:
        return None
    if call.name in _OPENERS:
        return call.args.get("file", 0)
    if call.method in ("open", "read_text", "read_bytes"):
        return call.receiver
    return path_behind(m, call.receiver) if call.method in ("read", "decode") else None


def written_path(m: Machine, path: Value | None) -> str | None:
    """The path as it is by default. One that starts at the working directory is relative."""
    if path is None:
        return None
    path = with_defaults(m.logic, path, m.path)
    if type(path) is Text:
        texts = [written_path(m, part) for part in path.parts]
        return None if None in texts else "".join(filter(None, texts))
    if made_by(path, "os.getcwd", "pathlib.Path.cwd") or (
        type(path) is Unknown and path.how is How.WORKING_DIRECTORY
    ):
        return "."
    if call := made_by(path, *_SAME_FILE):
        return written_path(m, call.receiver or call.args.first)
    text = fixed(default_of(path))
    return text if type(text) is str and "\0" not in text else None


def find_file(m: Machine, path: Value | None) -> str | None:
    """The working directory is the manifest's. Without one, it must make no difference."""
    text, workspace = written_path(m, path), m.modules.workspace
    script = m.modules.main.file.path
    # Ray moves a worker or a trial to a folder of its own.
    if not text or not (os.path.isabs(text) or m.run.side is Side.DRIVER):
        return None
    command = None if os.path.isabs(text) else m.modules.commands.current
    bases = [command.folder] if command and command.folder else workspace.import_roots(script)
    paths = {os.path.normpath(os.path.join(base, text)) for base in bases}
    found = [each for each in sorted(paths) if workspace.is_config(each, script)]
    return found[0] if len(found) == 1 else None


def read_config(m: Machine, path: str, language: str, site: Site) -> Datum | None:
    try:
        data = m.modules.workspace.read_config(path)
        if language == "TOML":
            return parsed_with(parse_toml, path, data, language)[0]
        documents = read_data(path, data, language)
        if len(documents) > 1:
            raise UnreadableFile("it holds several documents")
        if documents and type(documents[0].value) is str:
            raise UnreadableFile("it holds plain text, not keys")
        return documents[0] if documents else None
    except OSError as error:
        problem = f"it cannot be opened: {(error.strerror or 'unknown error').lower()}"
    except UnreadableFile as error:
        problem = error.reason
    m.note_gap(Gap(site, Why.CONFIG, f"{os.path.basename(path)} was not read ({problem})"))
    return None


def plain_leaf(datum: Datum) -> Value:
    value = datum.value
    if value is OPAQUE or type(value) is list or _PLACEHOLDER.search(str(value)):
        return Unknown(term=hash(datum.span))
    return stated_at(value, datum.span)


def section(m: Machine, site: Site, origin: Span | None) -> Dict:
    """A dict with no keys, unless the user gives it some."""
    made = m.dictionary({}, site)
    made.origin = origin
    made.slots[REST] = Unknown(How.OTHER_SETTINGS, term=hash(origin or made.serial))
    return made


def _listed(m: Machine, datum: Datum, site: Site, leaf: Leaf) -> Value | None:
    """A short list of strings. Its length is no more fixed than they are, so it is left open."""
    items = datum.items
    if not 0 < len(items) <= _LONGEST_LIST or any(type(each.value) is not str for each in items):
        return None
    values = [leaf(each) for each in items]
    if not all(map(default_of, values)):
        return None
    made = m.many(m.one_of(values), "list", site)
    made.stated = tuple(values)
    return made


def as_value(m: Machine, datum: Datum, site: Site, leaf: Leaf = plain_leaf) -> Value:
    if type(datum.value) is not dict:
        return _listed(m, datum, site, leaf) or leaf(datum)
    made = section(m, site, datum.span)
    rest = made.slots.pop(REST)
    for key, item in datum.entries.items():
        made.slots[key], made.entries[key] = as_value(m, item, site, leaf), site
    made.slots[REST] = Unknown() if OPAQUE in datum.entries else rest
    return made
