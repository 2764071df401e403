"""Which of Ray's submodules a file uses as attributes, and whether its imports load them."""

from __future__ import annotations

import re

from raylint.analysis.syntax.lexical import FileNames
from raylint.knowledge import timeline
from raylint.knowledge.migration import UNCHARTED_LOADERS
from raylint.knowledge.timeline import Release

_NAMED_FOR_RAY = re.compile(r"(?:^|_)ray(?!$)|_ray$")
_DYNAMIC_IMPORT = re.compile(r"""(?:import_module|__import__|importorskip)\(\s*f?['"]ray\b""")


def deepest_submodule(dotted: str, imported: str, release: Release) -> str | None:
    """The last module that a chain of attributes goes through, after the name that is imported."""
    found = None
    for name in timeline.with_parents(dotted)[imported.count(".") + 1 :]:
        owner, _, member = name.rpartition(".")
        if not timeline.holds(name, "module", release) or timeline.holds(name, "raises", release):
            break
        if member not in timeline.words(owner, "has", release):
            found = name
    return found


def may_be_loaded(module: str, names: FileNames, release: Release) -> bool:
    """Whether any import in the file, wherever it stands, may load the module."""
    imported = [each for each in names.loaded_names if not each.startswith(".")]
    if any(f"{each}.".startswith(f"{module}.") for each in imported):
        return True
    if _DYNAMIC_IMPORT.search(names.file.text) or any(map(_is_uncharted, imported)):
        return True
    # Ray imports `ray.data` when it is first used.
    lazy = ["ray.data"] if "ray.data" in names.file.text else []
    return module in timeline.loaded_by([*imported, *lazy], release)


def _is_uncharted(imported: str) -> bool:
    if f"{imported}.".startswith(tuple(f"{each}." for each in UNCHARTED_LOADERS)):
        return True
    if timeline.is_library_name(imported):
        return "._" in imported or ".examples" in imported
    return bool(_NAMED_FOR_RAY.search(imported.partition(".")[0]))


def import_pattern(module: str, release: Release) -> str:
    """A regular expression for the text of any import that loads the module."""
    candidates = (name for name in timeline.subjects() if timeline.holds(name, "loads", release))
    loaders = {name for name in candidates if module in timeline.loaded_by([name], release)}
    loaders |= {module, *UNCHARTED_LOADERS}
    patterns = []
    for name in sorted(loaders):
        if loaders.isdisjoint(timeline.with_parents(name)[:-1]):
            package, _, member = (re.escape(each) for each in name.rpartition("."))
            patterns.append(rf"(?:from|import(?:[^\n#]*,)?)[ \t]+{re.escape(name)}\b")
            patterns.append(rf"from\s+{package}\s+import\b(?:\s*\([^)]*|[^\n#]*)\b{member}\b")
    return "|".join(patterns)
