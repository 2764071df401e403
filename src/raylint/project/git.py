"""What a checkout tracks, and what it ignores apart from its .gitignore files."""

from __future__ import annotations

import os
from functools import cached_property

from raylint.project.files import FileStore
from raylint.project.patterns import Patterns

# A hook sets these for its own repository, which need not be the one that is asked about.
_OF_ANOTHER_REPOSITORY = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_COMMON_DIR")


class Checkout:
    """Git is started only for what cannot be read off plain files, and need not be installed."""

    def __init__(self, store: FileStore, root: str) -> None:
        self._store = store
        self._root = root
        self._git_folder = os.path.join(root, ".git")

    def tracks(self, path: str) -> bool:
        """For a folder: whether it tracks anything in it."""
        return path[len(os.path.join(self._root, "")) :].replace(os.sep, "/") in self._tracked

    @cached_property
    def _tracked(self) -> set[str]:
        tracked: set[str] = set()
        for path in self._ask("ls-files", "-z", "--cached").split("\0"):
            while path and path not in tracked:
                tracked.add(path)
                path = path.rpartition("/")[0]
        return tracked

    @cached_property
    def ignores(self) -> tuple[Patterns, ...]:
        """The checkout's own list, then the user's."""
        own = os.path.join(self._git_folder, "info", "exclude")
        if self._store.is_file(self._git_folder):
            own = self._ask("rev-parse", "--git-path", "info/exclude").rstrip("\n")
        users = self._setting("excludesfile", "path") or os.path.join(_user_folder(), "ignore")
        lists = (self.patterns(self._root, os.path.join(self._root, p)) for p in (own, users))
        # Git makes the first with nothing but comments, and each list is asked about every file.
        return tuple(e for e in lists if any(line and line[0] != "#" for line in e.lines))

    def patterns(self, base: str, path: str) -> Patterns:
        return ignore_file(self._store, base, path)._replace(ignores_case=self._ignores_case)

    @cached_property
    def _ignores_case(self) -> bool:
        return self._setting("ignorecase", "bool") == "true"

    def _setting(self, name: str, kind: str) -> str:
        may_be_set = any(sign in self._settings_text for sign in (name, "[include", "gitdir:"))
        return self._ask("config", f"--{kind}", f"core.{name}").rstrip("\n") if may_be_set else ""

    @cached_property
    def _settings_text(self) -> str:
        paths = (
            os.environ.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig"),
            os.environ.get("GIT_CONFIG_GLOBAL", os.path.expanduser("~/.gitconfig")),
            os.path.join(_user_folder(), "config"),
            os.path.join(self._git_folder, "config"),
            self._git_folder,  # In a linked worktree, this is a file that names the real folder.
        )
        return "".join(self._store.text(path) or "" for path in paths).lower()

    def _ask(self, *arguments: str) -> str:
        head = os.path.join(self._git_folder, "HEAD")
        if not (self._store.is_file(head) or self._store.is_file(self._git_folder)):
            return ""
        import subprocess

        # A repository's settings can name a program to run as its file system monitor.
        command = ["git", "-c", "core.fsmonitor=", "-C", self._root, *arguments]
        variables = {k: v for k, v in os.environ.items() if k not in _OF_ANOTHER_REPOSITORY}
        try:
            done = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, env=variables
            )
        except OSError:
            return ""
        return "" if done.returncode else os.fsdecode(done.stdout)


def ignore_file(store: FileStore, base: str, path: str) -> Patterns:
    text = store.text(path)
    return Patterns(base, tuple(text.split("\n")) if text else ())


def _user_folder() -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
