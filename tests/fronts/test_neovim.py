"""The manual's set-up for Neovim, in a real one, if there is one on the path."""

import json
import os
import re
import shutil
import sys

import pytest
from front_cases import HANG, REPOSITORY

SESSION = """
local function shows(count)
  assert(vim.wait(120000, function() return #vim.diagnostic.get(0) == count end), "timed out")
  return vim.diagnostic.get(0)
end
vim.cmd.edit("train.py")
local seen = { opened = shows(1)[1] }
vim.api.nvim_win_set_cursor(0, { 8, seen.opened.col })
vim.lsp.buf.hover()
assert(vim.wait(120000, function() return vim.b.lsp_floating_preview ~= nil end), "no hover")
seen.hover = vim.fn.getbufline(vim.fn.winbufnr(vim.b.lsp_floating_preview), 1)[1]
vim.lsp.buf.code_action({ apply = true, filter = function(a) return a.isPreferred end })
shows(0)
vim.cmd.write("fixed.py")
vim.cmd.undo()
shows(1)
vim.api.nvim_buf_set_text(0, 6, 7, 6, 16, { "True" })
shows(0)
vim.fn.writefile({ vim.json.encode(seen) }, "seen.json")
"""


def has_neovim(project):
    probe = ("nvim", "--clean", "--headless", "+if !has('nvim-0.11') | cquit | endif", "+quit")
    return shutil.which("nvim") and project.run(*probe).status == 0


def test_diagnostics_hover_and_a_fix(project, tmp_path, monkeypatch):
    for name in ("CONFIG", "DATA", "STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(tmp_path / name))
    if not has_neovim(project):
        pytest.skip("Neovim 0.11 or later is not installed")
    manual = (REPOSITORY / "docs" / "editors.md").read_text(encoding="utf-8")
    set_up = re.search(r"(?s)```lua\n(.*?)```", manual)[1]
    script = HANG.replace("        ray.train", '        x = "é\U0001f600"; ray.train')
    project.write({"init.lua": set_up, "session.lua": SESSION, "train.py": script})
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    result = project.run("nvim", "-u", "init.lua", "-l", "session.lua", PATH=path)
    assert result.status == 0, result.err
    seen = json.loads(project.read("seen.json"))
    assert (seen["opened"]["code"], seen["opened"]["lnum"]) == ("RAY301", 7)
    assert seen["opened"]["col"] == script.split("\n")[7].encode().index(b"ray.")
    assert seen["hover"].startswith("# RAY301")
    project.raylint("--fix", "train.py")
    assert project.read("fixed.py") == project.read("train.py") != script
