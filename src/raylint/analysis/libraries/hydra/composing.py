"""`@hydra.main`: a config made of the files in its `defaults` lists, and the overrides."""

from __future__ import annotations

import os
import re

from raylint.analysis.libraries.omegaconf.trees import finished, leaf, merge, nested, word_value
from raylint.analysis.machine.modules import api
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.files import as_value, read_config, section, written_path
from raylint.analysis.outside.registry import models
from raylint.analysis.syntax.scopes import parameters_of
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Dict, Function, Partial, Unknown, Value, is_none
from raylint.project.manifests import Command
from raylint.source.data import Datum
from raylint.source.parsing import Site

_MAIN = "hydra.main"
_SELF = "_self_"
_PACKAGE = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*#.*\n)*?\s*#\s*@package\s+(\S+)")
_PLAIN_NAME = re.compile(r"[\w./-]+")
_MOST_FILES = 100
Keys = list[str]


@models(_MAIN)
def _main(m: Machine, call: Call) -> Value:
    keywords = {
        name: given
        for position, name in enumerate(("config_path", "config_name"))
        if (given := call.args.get(name, position)) is not None
    }
    return Partial(api(f"{_MAIN}()"), keywords=keywords)


@models(f"{_MAIN}()")
def _decorate(m: Machine, call: Call) -> Value | None:
    function = call.args.first
    if type(function) is not Function:
        return function
    function.is_command = True
    folder = call.args.get("config_path")
    written = "." if is_none(folder) else written_path(m, folder)
    name = written_path(m, call.args.get("config_name"))
    if written is not None and name and (parameters := parameters_of(function.node)):
        home = os.path.join(os.path.dirname(function.scope.file.path), written)
        config = _Composer(m, os.path.normpath(home), call.site).compose(name)
        function.defaults[parameters[0].name.value] = config
    return function


class _Composer:
    def __init__(self, m: Machine, folder: str, site: Site) -> None:
        self._machine, self._folder, self._site = m, folder, site
        self._choices: dict[str, object] = {}
        """The options that `override` entries and the command line choose, by group."""
        self._files_left = _MOST_FILES
        self._config = section(m, site, None)

    def compose(self, name: str) -> Value:
        command = self._machine.modules.commands.current
        words = list(command.arguments) if command else []
        if words[:1] in (["--config-name"], ["-cn"]) and words[1:]:
            name, words = words[1], words[2:]
        elif words and words[0].startswith("--config-name="):
            name, words = words[0].partition("=")[2], words[1:]
        is_plain = all(re.match(r"\+{0,2}[\w./]+=", word) for word in words)
        if not is_plain or (command and command.problem) or self._path(name) is None:
            return Unknown()
        pairs = [word.lstrip("+").split("=", 1) for word in words]
        self._choices = {key: text for key, text in pairs if self._is_group(key)}
        added = [word[1:].partition("=")[0] for word in words if word.startswith("+")]
        # An `override` counts for groups that came before it, so the first pass only finds those.
        for _ in range(2):
            self._config, self._files_left = section(self._machine, self._site, None), _MOST_FILES
            self._add(name, [], is_placed=True)
            for group in filter(self._is_group, added):
                self._add_option(group, self._choices[group], group.split("/"), False, False)
        if command:
            self._override(command, [pair for pair in pairs if not self._is_group(pair[0])])
        self._config.slots.pop("hydra", None)
        return finished(self._machine, self._config)

    def _override(self, command: Command, pairs: list[list[str]]) -> None:
        for key, text in pairs:
            self._lay(key.split("."), word_value(text, command.span))

    def _is_group(self, name: str) -> bool:
        return self._machine.modules.workspace.is_folder(os.path.join(self._folder, name))

    def _path(self, name: str) -> str | None:
        modules, file = self._machine.modules, f"{name.removesuffix('.yaml')}.yaml"
        path = os.path.normpath(os.path.join(self._folder, file))
        is_there = _PLAIN_NAME.fullmatch(name) and modules.workspace.is_config(
            path, modules.main.file.path
        )
        return path if is_there else None

    def _lay(self, package: Keys, value: Value) -> None:
        merge(self._machine, self._config, nested(self._machine, package, value, self._site))

    def _add(self, name: str, package: Keys, is_placed: bool) -> None:
        """Adds a file and its own defaults. `is_placed` if its header cannot move it."""
        m, path = self._machine, self._path(name)
        self._files_left -= 1
        datum = read_config(m, path, "YAML", self._site) if path and self._files_left > 0 else None
        if path is None or datum is None:
            # It may be a schema that the code stores, or a file that moves itself elsewhere.
            self._lay(package, Unknown())
            return
        header = _PACKAGE.match(m.modules.workspace.read_config(path))
        if header and not (is_placed and package) and header[1] != b"_group_":
            package = _package(header[1].decode(errors="replace"), [])
        listed = datum.get("defaults")
        entries = listed.items if listed else []
        for entry in entries:
            if entry.value == _SELF:
                self._add_body(datum, package)
            else:
                self._add_entry(entry, os.path.dirname(name), package)
        if all(entry.value != _SELF for entry in entries):
            self._add_body(datum, package)

    def _add_body(self, datum: Datum, package: Keys) -> None:
        body = as_value(self._machine, datum, self._site, leaf)
        if type(body) is Dict:
            body.slots.pop("defaults", None)
        self._lay(package, body)

    def _add_entry(self, entry: Datum, parent: str, package: Keys) -> None:
        key, option = next(iter(entry.entries.items()), (entry.value, None))
        *keywords, written = str(key).split() or [""]
        target, is_placed, place = written.partition("@")
        if option is None:
            target, _, chosen = target.rpartition("/")
            target = target or ("/" if written.startswith("/") else "")
        group = os.path.join("" if target.startswith("/") else parent, target.strip("/"))
        group = group.rstrip("/")
        if group.partition("/")[0] == "hydra":
            return
        own = [each for each in target.split("/") if each]
        package = _package(place, package) if is_placed else [*package, *own]
        if option is None:
            self._add(os.path.join(group, chosen), package, bool(is_placed))
        elif "override" in keywords:
            self._choices.setdefault(group + is_placed + place, _option(option))
        else:
            choice = self._choices.get(group + is_placed + place, _option(option))
            self._add_option(group, choice, package, bool(is_placed), "optional" in keywords)

    def _add_option(
        self, group: str, choice: object, package: Keys, is_placed: bool, is_optional: bool
    ) -> None:
        for each in choice if isinstance(choice, list) else [choice]:
            name = os.path.join(group, str(each))
            if each in (None, "null"):
                continue
            if not _PLAIN_NAME.fullmatch(name):
                self._lay([], Unknown())  # Any file of the group, which may move itself to the top.
            elif self._path(name) or not is_optional:
                self._add(name, package, is_placed)


def _option(datum: Datum) -> object:
    return [each.value for each in datum.items] if type(datum.value) is list else datum.value


def _package(written: str, parent: Keys) -> Keys:
    keys = written.split(".")
    start = [] if keys[0] == "_global_" else parent
    return [*start, *(key for key in keys if key not in ("_global_", "_here_", ""))]
