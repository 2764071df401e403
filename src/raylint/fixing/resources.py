"""Changes what a job's workers reserve."""

from __future__ import annotations

import re

import libcst as cst

from raylint.analysis.gpus import GpuEntry
from raylint.findings import Fix
from raylint.fixing.editor import CannotFix, Editor


def reserve_one_gpu(editor: Editor, entry: GpuEntry) -> Fix:
    node = entry.site.node
    literal = node.value if isinstance(node, cst.DictElement | cst.Arg) else None
    if not isinstance(literal, cst.Integer | cst.Float):
        raise CannotFix
    display = editor.file.parent(node)
    if display is None or not _only_reserves(editor, display):
        raise CannotFix
    editor.replace(literal, "1")
    return editor.safe("reserve one GPU for each worker")


def _only_reserves(editor: Editor, node: cst.CSTNode, depth: int = 3) -> bool:
    """Whether the dict goes into `resources_per_worker` and is read by nothing else."""
    parent = editor.file.parent(node)
    if isinstance(parent, cst.IfExp) and node is not parent.test:
        return _only_reserves(editor, parent, depth)
    if isinstance(parent, cst.Arg):
        return parent.keyword is not None and parent.keyword.value == "resources_per_worker"
    if isinstance(parent, cst.DictElement):
        return editor.source(parent.key)[1:-1] == "resources_per_worker"
    targets = [each.target for each in parent.targets] if isinstance(parent, cst.Assign) else []
    targets += [parent.target] if isinstance(parent, cst.AnnAssign) else []
    if len(targets) != 1 or not isinstance(targets[0], cst.Name) or not depth:
        return False
    name, scope = targets[0].value, next(editor.names.scopes_around(node))
    if isinstance(scope, cst.ClassDef):
        return False
    if scope is editor.file.module:
        word = re.escape(name)
        passed = rf"resources_per_worker\s*=\s*(?:\w+\.)*{word}\b(?!\s*[\[.])"
        imported = rf"import\b(?:\s*\([^)]*|[^\n]*)\b{word}\b(?!\s+as\b)"
        editor.only_if_unread(rf"\b{word}\b", allowing=f"{passed}|{imported}")
    return all(_only_reserves(editor, use, depth - 1) for use in editor.names.uses(name, scope))
