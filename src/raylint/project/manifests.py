"""The RayJobs, Anyscale job files and `ray job submit` lines that run a script."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from raylint.errors import UnreadableFile
from raylint.findings import Span
from raylint.knowledge.versions import Version
from raylint.project.clusters import Cluster, anyscale_cluster, kuberay_cluster
from raylint.project.discovery import Discovery
from raylint.project.files import FileStore, Listing
from raylint.project.pins.sources import holds_pins
from raylint.project.roots import folders_above, project_root, repository_root
from raylint.project.settings import SettingsFinder
from raylint.project.shell import Invocation, invocations, simple_commands
from raylint.source.data import Datum, Places, read_data

_YAML = (".yaml", ".yml")
_SHELL = (".sh", ".bash", ".slurm", ".sbatch", ".mk", "Makefile", "makefile", "justfile")
_ENTRYPOINT = re.compile(r"^[ \t]*entrypoint:", re.MULTILINE)
_MOUNT_PATH = re.compile(r"""\bmountPath: *["']?(/[^\s"',}]*)""")
_SUBMIT = re.compile(r"\b(?:ray|anyscale) job submit\b")
_LOGICAL_LINE = re.compile(r"(?:[^\n\\]|\\.)+", re.DOTALL)
_RAY_IMAGE = re.compile(r"(?:^|/)ray(?:-ml|-llm)?:(\d)\.(\d{1,3})\.(\d{1,2})")
_ANYSCALE_KEYS = frozenset(
    {"image_uri", "compute_config", "containerfile", "working_dir", "runtime_env", "cluster_env"}
    | {"env_vars", "max_retries", "cloud", "requirements", "ray_version"}
)
IsFile = Callable[[str], bool]


class Command(NamedTuple):
    """One way in which the repository runs a script."""

    span: Span
    arguments: tuple[str, ...] = ()
    environment: Mapping[str, str] = {}
    """What is not known of a value is "$"."""
    folder: str = ""
    """The working directory, if the script was found from one."""
    ray: Version | None = None
    """That of the cluster's image."""
    problem: str = ""
    """Why the file could not be read. Nothing else is known then."""
    clusters: tuple[Cluster | None, ...] = (None,)
    """That of each manifest that runs it in this way; None where it is not described."""


class _Setting(NamedTuple):
    """What a manifest says besides the entrypoint."""

    environment: Mapping[str, str]
    folder: str = ""
    ray: Version | None = None
    cluster: Cluster | None = None


def may_configure(path: str) -> bool:
    """Whether its name is that of a config file, a manifest or a pin, and not of Python code."""
    name = os.path.basename(path)
    is_data = name.endswith((*_YAML, *_SHELL, ".json", ".toml"))
    return is_data or (holds_pins(name) and not name.endswith(".py"))


def _may_launch(name: str) -> bool:
    return name.endswith((*_YAML, *_SHELL, ".env", ".envrc")) or "Dockerfile" in name


class Manifests:
    def __init__(self, store: FileStore, settings: SettingsFinder) -> None:
        self._store = store
        self._discovery = Discovery(store, settings)
        self._texts = cache(self._read_all)
        self._files = cache(self._find)

    def naming(self, script: str) -> list[str]:
        """The files that may run the script, as far as a search of their text tells."""
        folder, name = os.path.split(script)
        stem = os.path.basename(folder) if name == "__main__.py" else name.removesuffix(".py")
        word = rf"{re.escape(name)}|-m\s+[\w.]*{re.escape(stem)}\b"
        texts = self._texts(*self._home(folder))
        return [path for path, text in texts.items() if stem in text and re.search(word, text)]

    def only_yaml(self, script: str) -> str | None:
        """The repository's one YAML file besides its tools' and manifests, or the script's "
        "namesake."""
        top, is_loose = self._home(os.path.dirname(script))
        found = [
            path
            for path in self._files(top, is_loose)
            if path.endswith(_YAML) and f"{os.sep}." not in path[len(top) :]
            if path not in self._texts(top, is_loose)
        ]
        if len(found) > 1:
            stem = os.path.basename(script).removesuffix(".py")
            found = [path for path in found if os.path.basename(path).rpartition(".")[0] == stem]
        return found[0] if len(found) == 1 else None

    def may_set(self, script: str, variable: str) -> bool:
        """Whether a file that may prepare the script's environment, or its nodes', names it."""
        word = rf"(?m)^[^#\n]*\b{re.escape(variable)}\b"
        texts = map(self._store.text, self._files(*self._home(os.path.dirname(script))))
        return any(text and variable in text and re.search(word, text) for text in texts)

    def mount_paths(self, script: str) -> list[str]:
        """Where any YAML file of the repository, such as a chart's values, mounts a volume."""
        paths = self._files(*self._home(os.path.dirname(script)))
        texts = (self._store.text(path) or "" for path in paths if path.endswith(_YAML))
        return sorted({found for text in texts for found in _MOUNT_PATH.findall(text)})

    def _home(self, folder: str) -> tuple[str, bool]:
        return repository_root(self._store, folder), not project_root(self._store, folder).is_marked

    def _find(self, top: str, is_loose: bool) -> list[str]:
        # The folder of a loose script may be as wide as /tmp, so it is searched one level deep.
        below = (os.path.join(top, name) for name in self._store.listing(top).folders)
        near = {id(self._store.listing(folder)) for folder in below if is_loose}

        def enters(listing: Listing) -> bool:
            return not is_loose or id(listing) in near

        return sorted(self._discovery.find(top, _may_launch, enters))

    def _read_all(self, top: str, is_loose: bool) -> dict[str, str]:
        texts = {path: self._store.text(path) or "" for path in self._files(top, is_loose)}
        return {
            path: text
            for path, text in texts.items()
            if path.endswith((*_YAML, *_SHELL))
            if "job submit" in text or ("entrypoint:" in text and path.endswith(_YAML))
        }

    def commands(self, script: str, is_file: IsFile) -> list[Command]:
        """Those that differ in more than their cluster."""
        found: dict[str, Command] = {}
        for path in self.naming(script):
            for command in self._commands_in(path, script, is_file):
                key = repr(command[1:-1])
                if first := found.get(key):
                    command = first._replace(clusters=first.clusters + command.clusters)
                found[key] = command
        return list(found.values())

    def _commands_in(self, path: str, script: str, is_file: IsFile) -> Iterator[Command]:
        places = Places(path, self._store.text(path) or "")
        try:
            entrypoints = [*_submitted(places), *self._declared(path, places.text)]
        except UnreadableFile as error:
            yield Command(places.span(0, len(places.text)), problem=error.reason)
            return
        for span, line, setting in entrypoints:
            try:
                found = list(invocations(line))
            except ValueError:
                if os.path.basename(script) in line:
                    yield Command(span, problem="a quote in its command is not closed")
                continue
            for each in found:
                if (folder := self._folder_for(path, setting, each, script, is_file)) is not None:
                    environment = {**setting.environment, **each.environment}
                    command = Command(span, each.arguments, environment, folder, setting.ray)
                    yield command._replace(clusters=(setting.cluster,))

    def _declared(self, path: str, text: str) -> Iterator[tuple[Span, str, _Setting]]:
        if not path.endswith(_YAML) or not _ENTRYPOINT.search(text):
            return
        if "RayJob" not in text and not any(f"\n{key}:" in f"\n{text}" for key in _ANYSCALE_KEYS):
            return
        for document in read_data(path, text.encode(errors="replace"), "YAML"):
            is_ray_job = _text(document.get("kind")) == "RayJob"
            job = document.get("spec") if is_ray_job else document
            if is_ray_job:
                _check_ray_job(document)
            if job and (entrypoint := job.get("entrypoint")):
                setting = _of_ray_job(job) if is_ray_job else _of_anyscale_job(job)
                yield entrypoint.span, _text(entrypoint), setting

    def _folder_for(
        self, path: str, setting: _Setting, run: Invocation, script: str, is_file: IsFile
    ) -> str | None:
        """The folder from which `run` runs this script; None if it runs another.

        Where the files lie on the cluster is not known. So the longest end of the written path that
        names a file is taken, from the manifest's folder or the nearest above it.
        """
        top = repository_root(self._store, os.path.dirname(script))
        bases = [each for each in folders_above(os.path.dirname(path)) if len(each) >= len(top)]
        parts = os.path.join(setting.folder, run.folder, run.script).split("/")
        is_local = not any(part == "" or "$" in part for part in parts[:-1])
        for first in range(1 + bool(setting.folder) if is_local else len(parts)):
            written = os.path.join("", *parts[first:])
            for base in bases:
                for name in (written, f"{written.removesuffix('.py')}/__main__.py"):
                    if is_file(found := os.path.normpath(os.path.join(base, name))):
                        folder = found.removesuffix(os.path.normpath(run.script))
                        return None if found != script else folder if folder != found else ""
        return None


def _text(datum: Datum | None) -> str:
    return datum.value if datum is not None and type(datum.value) is str else ""


def _variables(datum: Datum | None) -> dict[str, str]:
    entries = datum.entries.items() if datum is not None else ()
    return {
        str(name): str(each.value) if type(each.value) in (str, int) else "$"
        for name, each in entries
    }


def _runtime_variables(runtime_env: str) -> dict[str, str]:
    try:
        documents = read_data("", runtime_env.encode(errors="replace"), "YAML")
    except UnreadableFile:
        return {}
    return _variables(documents[0].get("env_vars")) if documents else {}


def _ray_in(image: Datum | None) -> Version | None:
    match = _RAY_IMAGE.search(_text(image))
    return (int(match[1]), int(match[2]), int(match[3])) if match else None


def _check_ray_job(document: Datum) -> None:
    """Valid YAML may still be nothing that KubeRay takes."""
    entrypoint = document.get("spec", "entrypoint")
    if entrypoint is None and document.get("entrypoint") is not None:
        raise UnreadableFile("its entrypoint is not inside its spec")
    if entrypoint is not None and type(entrypoint.value) in (list, dict):
        raise UnreadableFile("its entrypoint is not a line of text")
    try:
        read_data(
            "", _text(document.get("spec", "runtimeEnvYAML")).encode(errors="replace"), "YAML"
        )
    except UnreadableFile as error:
        raise UnreadableFile(f"in its runtimeEnvYAML, {error.reason}") from None


def _of_ray_job(spec: Datum) -> _Setting:
    containers = spec.get("rayClusterSpec", "headGroupSpec", "template", "spec", "containers")
    head = containers.items[0] if containers and containers.items else spec
    listed = head.get("env")
    variables = {
        _text(each.get("name")): _text(each.get("value")) or "$"
        for each in (listed.items if listed else ())
    }
    variables |= _runtime_variables(_text(spec.get("runtimeEnvYAML")))
    cluster = kuberay_cluster(spec.get("rayClusterSpec"))
    return _Setting(variables, ray=_ray_in(head.get("image")), cluster=cluster)


def _of_anyscale_job(job: Datum) -> _Setting:
    variables = _variables(job.get("runtime_env", "env_vars")) | _variables(job.get("env_vars"))
    folder = _text(job.get("working_dir") or job.get("runtime_env", "working_dir"))
    ray, cluster = _ray_in(job.get("image_uri")), anyscale_cluster(job.get("compute_config"))
    return _Setting(variables, "" if "://" in folder else folder, ray, cluster)


def _submitted(places: Places) -> Iterator[tuple[Span, str, _Setting]]:
    for line in _LOGICAL_LINE.finditer(places.text):
        submit = _SUBMIT.search(line[0])
        if submit is None or re.search(r"#|\becho\b", line[0][: submit.start()]):
            continue
        span, rest = places.span(line.start() + submit.start(), line.end()), line[0][submit.end() :]
        try:
            words = next(simple_commands(rest), [])
        except ValueError:
            yield span, rest, _Setting({})
            continue
        end = words.index("--") if "--" in words else -1
        options = dict(pairwise(p for word in words[: max(end, 0)] for p in _split_option(word)))
        variables = _runtime_variables(options.get("--runtime-env-json", ""))
        entrypoint = words[end + 1 :]
        text = entrypoint[0] if len(entrypoint) == 1 else shlex.join(entrypoint)
        yield span, text, _Setting(variables, options.get("--working-dir", ""))


def _split_option(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith("--") else [word]
