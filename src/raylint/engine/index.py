"""One project's files, summarised: its entries, and which file may import which."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from raylint.engine.cache import Cache
from raylint.project.discovery import Discovery
from raylint.project.entries import Entry, Searches, find_entries
from raylint.project.files import Listing, digest_of
from raylint.project.graph import ImportGraph
from raylint.project.roots import Root, marks_a_project
from raylint.project.summary import Summary, summarise
from raylint.project.workspace import Workspace

MAX_PROJECT_FILES = 50_000
_SCRIPT_SUFFIXES = (
    *("", ".sh", ".bash", ".zsh", ".bat", ".cmd", ".ps1", ".mk", ".sbatch", ".slurm", ".pbs"),
    *(".yaml", ".yml", ".toml", ".cfg", ".ini", ".env", ".dockerfile"),
)


def _may_be_script(name: str) -> bool:
    is_listing = name.startswith(".") and name.endswith("ignore")
    return not is_listing and os.path.splitext(name)[1].lower() in _SCRIPT_SUFFIXES


class ProjectIndex:
    def __init__(
        self,
        workspace: Workspace,
        root: Root,
        named: Iterable[str],
        known: dict[str, Summary],
        searches: Searches,
    ) -> None:
        """`known` holds summaries by content. It and `searches` are added to."""
        self.root = root
        self.cache = Cache(root, workspace.options)
        self._store = workspace.store
        self._known, self._searches = known, searches
        discovery = self._discovery = Discovery(workspace.store, workspace.settings)
        own = list(islice(discovery.walk(root.folder, self._belongs), MAX_PROJECT_FILES + 1))
        self.is_too_large = len(own) > MAX_PROJECT_FILES
        self.files = {*named, *(() if self.is_too_large else own)}
        # The suffix decides how the same bytes are read.
        self.contents = {path: self._store.digest(path) + path[-1] for path in sorted(self.files)}

    def _belongs(self, folder: Listing) -> bool:
        is_loose = not self.root.is_marked and "__init__.py" not in folder.files
        return not is_loose and not marks_a_project(folder)

    @cached_property
    def other_scripts(self) -> list[str]:
        """The files, not in Python, that may run commands or give them paths."""
        found = self._discovery.find(self.root.folder, _may_be_script, self._belongs)
        return list(islice(found, MAX_PROJECT_FILES))

    @cached_property
    def _summaries(self) -> dict[str, Summary]:
        key, known = f"summaries {self.root.folder}", self._known
        stored = self.cache.load(key) or {}
        for path, content in self.contents.items():
            if content not in known:
                is_stored = content in stored
                known[content] = (
                    Summary(*stored[content]) if is_stored else summarise(self._store, path)
                )
        if not stored.keys() >= set(self.contents.values()):
            self.cache.save(key, {content: known[content] for content in self.contents.values()})
        return {path: known[content] for path, content in self.contents.items()}

    @cached_property
    def graph(self) -> ImportGraph:
        return ImportGraph(self._summaries, self.root.folder)

    @cached_property
    def entries(self) -> dict[str, Entry]:
        key = f"entries {self.root.folder}"
        state = digest_of(os.fsencode("\0".join(map("\0".join, self.contents.items()))))
        stored_state, stored = self.cache.load(key) or (None, [])
        if stored_state == state:
            entries = list(map(Entry.from_json, stored))
        else:
            entries = find_entries(self._store, self._summaries, self.graph, self._searches)
            self.cache.save(key, [state, entries])
        return {entry.path: entry for entry in entries}

    def entries_for(self, files: set[str]) -> list[Entry]:
        """The entries that can have something to say about these files."""
        reaching = files if files >= self.files else self.graph.with_importers(files)
        entries = (self.entries[path] for path in sorted(reaching) if path in self.entries)
        return [entry for entry in entries if entry.path in files or not entry.only_dataclasses]
