"""Everything that analysis may ask about the world, and a record of what it asked."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cache

from raylint.knowledge.versions import Target, Version
from raylint.project.files import FileStore, digest_of
from raylint.project.imports import ImportResolver
from raylint.project.manifests import Command, Manifests
from raylint.project.roots import Root, import_roots, project_root, repository_root
from raylint.project.settings import Options, SettingsFinder
from raylint.project.target import TargetFinder


class Workspace:
    def __init__(self, store: FileStore, options: Options) -> None:
        self.store = store
        self.options = options
        self.settings = SettingsFinder(store, options)
        self._target_finder = TargetFinder(store, self.settings, options)
        self.manifests = Manifests(store, self.settings)
        self._targets: dict[str, Target] = {}
        self._roots: dict[str, Root] = {}
        self._import_roots = cache(
            lambda folder: import_roots(store, folder, self.settings.for_folder(folder).src)
        )
        self._answers: dict[str, str] = {}

    def root_of(self, path: str) -> Root:
        folder = path.rpartition(os.sep)[0]
        if folder not in self._roots:
            self._roots[folder] = project_root(self.store, os.path.dirname(path))
        return self._roots[folder]

    def target(self, path: str) -> Target:
        if path not in self._targets:
            self._targets[path] = self._target_finder.for_file(path)
        return self._targets[path]

    def import_roots(self, path: str) -> list[str]:
        return self._import_roots(os.path.dirname(path))

    def answer(self, question: str) -> str:
        """A fingerprint of the present answer to a question that a TrackedWorkspace recorded."""
        if question not in self._answers:
            kind, _, path = question.partition(" ")
            if kind in ("bytes", "config"):
                answer = self.store.digest(path)
            elif kind == "file":
                answer = str(self.store.is_file(path))
            elif kind == "manifests":
                answer = " ".join(self.manifests.naming(path))
            elif kind.startswith("sets="):
                answer = str(self.manifests.may_set(path, kind.removeprefix("sets=")))
            elif kind == "mounts":
                answer = " ".join(self.manifests.mount_paths(path))
            elif kind == "yaml":
                answer = str(self.manifests.only_yaml(path))
            elif kind == "folder":
                answer = str(self.store.is_folder(path))
            else:
                value = self.target(path) if kind == "target" else self.import_roots(path)
                answer = digest_of(ascii(value).encode())
            self._answers[question] = answer
        return self._answers[question]

    def still_gives(self, answers: Mapping[str, str]) -> bool:
        return all(self.answer(question) == answer for question, answer in answers.items())


class TrackedWorkspace:
    """One entry's view of the workspace. Its result stands for as long as `answers` do."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.answers: dict[str, str] = {}
        self.inferred_ray: Version | None = None
        """The release that the entry is written for, once that is known."""
        self.imports = ImportResolver(self.is_file, self.is_folder)

    def _ask(self, kind: str, path: str) -> None:
        question = f"{kind} {path}"
        self.answers[question] = self._workspace.answer(question)

    def read(self, path: str, kind: str = "bytes") -> bytes:
        self._ask(kind, path)
        data = self._workspace.store.read(path)
        # The file may have been saved again since it was first looked at.
        self.answers[f"{kind} {path}"] = digest_of(data)
        return data

    def read_config(self, path: str) -> bytes:
        return self.read(path, "config")

    def is_config(self, path: str, script: str) -> bool:
        """Whether it is a file of the script's repository. No other is read, or shown."""
        folder = os.path.dirname(script)
        top = repository_root(self._workspace.store, folder)
        if not self._workspace.root_of(script).is_marked:
            top = os.path.dirname(top)  # As for `scripts/train.py` beside `configs/`.
        is_inside = os.path.realpath(path).startswith(os.path.join(os.path.realpath(top), ""))
        return is_inside and self.is_file(path)

    def only_yaml(self, script: str) -> str | None:
        self._ask("yaml", script)
        return self._workspace.manifests.only_yaml(script)

    def mount_paths(self, script: str) -> list[str]:
        self._ask("mounts", script)
        return self._workspace.manifests.mount_paths(script)

    def is_set_at_launch(self, script: str, variable: str) -> bool:
        if not variable.isidentifier():
            return False
        self._ask(f"sets={variable}", script)
        return self._workspace.manifests.may_set(script, variable)

    def commands(self, script: str) -> list[Command]:
        self._ask("manifests", script)
        for path in self._workspace.manifests.naming(script):
            self._ask("config", path)
        return self._workspace.manifests.commands(script, self.is_file)

    def is_file(self, path: str) -> bool:
        self._ask("file", path)
        return self._workspace.store.is_file(path)

    def is_folder(self, path: str) -> bool:
        self._ask("folder", path)
        return self._workspace.store.is_folder(path)

    def target(self, path: str) -> Target:
        self._ask("target", path)
        target = self._workspace.target(path)
        return target.inferred_as(self.inferred_ray) if self.inferred_ray else target

    def import_roots(self, path: str) -> list[str]:
        self._ask("roots", path)
        return self._workspace.import_roots(path)


def files_read(answers: Mapping[str, str]) -> list[str]:
    return [each.removeprefix("bytes ") for each in answers if each.startswith("bytes ")]
