"""One project's files, summarised: its entries, and which file may import which."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

from raylint.engine.cache import Cache
from raylint.project.discovery import Discovery
from raylint.project.entries import Entry, find_entries
from raylint.project.files import Listing
from raylint.project.graph import ImportGraph
from raylint.project.roots import Root, marks_a_project
from raylint.project.summary import Summary, summarise
from raylint.project.workspace import Workspace

MAX_PROJECT_FILES = 50_000


class ProjectIndex:
    def __init__(self, workspace: Workspace, root: Root, named: Iterable[str]) -> None:
        self.root = root
        self.cache = Cache(root, workspace.options)
        discovery = Discovery(workspace.store, workspace.settings)
        own = list(islice(discovery.walk(root.folder, self._belongs), MAX_PROJECT_FILES + 1))
        self.is_too_large = len(own) > MAX_PROJECT_FILES
        self.files = {*named, *(() if self.is_too_large else own)}
        summaries = self._summaries(workspace)
        self.graph = ImportGraph(summaries, root.folder)
        self.entries = {e.path: e for e in find_entries(workspace.store, summaries, self.graph)}

    def _belongs(self, folder: Listing) -> bool:
        return not marks_a_project(folder) and (
            self.root.is_marked or "__init__.py" in folder.files
        )

    def _summaries(self, workspace: Workspace) -> dict[str, Summary]:
        key = f"summaries {self.root.folder}"
        stored = self.cache.load(key) or {}
        by_digest: dict[str, Summary] = {}
        summaries = {}
        for path in self.files:
            # The suffix decides how the same bytes are read.
            digest = workspace.store.digest(path) + path[-1]
            if digest not in by_digest:
                known = stored.get(digest)
                by_digest[digest] = Summary(*known) if known else summarise(workspace.store, path)
            summaries[path] = by_digest[digest]
        if not by_digest.keys() <= stored.keys():
            self.cache.save(key, by_digest)
        return summaries

    def entries_for(self, files: set[str]) -> list[Entry]:
        """The entries that can have something to say about these files."""
        reaching = files if files >= self.files else self.graph.with_importers(files)
        entries = (self.entries[path] for path in sorted(reaching) if path in self.entries)
        return [entry for entry in entries if entry.path in files or not entry.only_dataclasses]
