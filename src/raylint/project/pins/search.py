"""Looks for the pins that hold in a folder: the nearest above it, else its project's."""

from __future__ import annotations

import os
from functools import cache
from typing import NamedTuple

from raylint.knowledge.versions import Pin
from raylint.project.discovery import Discovery
from raylint.project.files import FileStore
from raylint.project.pins.ranges import admitted
from raylint.project.pins.sources import Source, environment_of, holds_pins, sources_in
from raylint.project.pins.switch import only, switch_in_files, switch_in_folder
from raylint.project.roots import (
    Root,
    folders_above,
    marks_a_project,
    project_root,
    top_for_pins,
)
from raylint.project.settings import SettingsFinder

# The folder of a loose script may be as wide as /tmp, so only these are searched in it.
_DEPLOYMENT_FOLDERS = frozenset(
    {"cluster", "conda", "deploy", "deployment", "docker", "env", "envs", "infra", "k8s"}
)


class Found(NamedTuple):
    ray: tuple[Pin, ...] = ()
    """The pins that decide Ray's version. They may conflict."""
    environment: tuple[Pin, ...] = ()
    switch: bool | None = None
    is_disputed: bool = False
    """The project pins several Rays, and none of them on the way up from this folder."""


class PinSearch:
    def __init__(self, store: FileStore, settings: SettingsFinder) -> None:
        self._store = store
        self._discovery = Discovery(store, settings)
        self._sources = cache(lambda folder: sources_in(store, folder))
        self._switch = cache(lambda folder: switch_in_folder(store, folder))
        self._elsewhere = cache(self._search_project)
        self.for_folder = cache(self._search)

    def _search(self, folder: str) -> Found:
        top = top_for_pins(self._store, folder)
        switch, unpinned, admits_any_ray = None, Found().environment, False
        for above in folders_above(folder):
            sources = self._sources(above)
            switch = self._switch(above) if switch is None else switch
            if pinning := [source for source in sources if source.ray]:
                peers = [source for source in pinning if source.kind == pinning[0].kind]
                return self._found(peers, sources, switch)
            unpinned = unpinned or environment_of(None, sources)
            admits_any_ray = admits_any_ray or any(each.admits_any_ray for each in sources)
            if above == top:
                break
        if admits_any_ray:
            # The project has said which Ray it wants, so a pin in a side folder is for that folder.
            return Found(environment=unpinned, switch=switch)
        found = self._elsewhere(project_root(self._store, folder))
        return found._replace(
            environment=found.environment or unpinned,
            switch=found.switch if switch is None else switch,
        )

    def _found(self, pinning: list[Source], beside: list[Source], switch: bool | None) -> Found:
        ray = tuple(dict.fromkeys(pin for source in pinning for pin in source.ray))
        if switch is None:
            switch = switch_in_files(self._store, (source.path for source in pinning))
        # Of several environments that have this Ray, the job's is not known unless one is main.
        is_clear = (len(pinning) == 1 or pinning[0].is_main) and admitted(ray)
        return Found(ray, environment_of(pinning[0], beside) if is_clear else ray, switch)

    def _search_project(self, root: Root) -> Found:
        if root.is_marked:
            paths = self._discovery.find(root.folder, holds_pins, lambda f: not marks_a_project(f))
            folders = {os.path.dirname(path) for path in paths}
        else:
            names = _DEPLOYMENT_FOLDERS & self._store.listing(root.folder).folders
            folders = {os.path.join(root.folder, name) for name in names}
        pinning = [s for folder in sorted(folders) for s in self._sources(folder) if s.ray]
        if not pinning:
            return Found()
        if not admitted([pin for source in pinning for pin in source.ray]):
            return Found(is_disputed=True)
        homes = {os.path.dirname(source.path) for source in pinning}
        return self._found(pinning, self._sources(min(homes)), only(map(self._switch, homes)))
