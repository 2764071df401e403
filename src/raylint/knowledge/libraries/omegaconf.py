"""OmegaConf."""

from __future__ import annotations

from raylint.knowledge.library import Library, Parameter, Role

LIBRARY = Library(
    packages={"omegaconf": Role.HELPER},
    aliases={"omegaconf": "omegaconf"},
    command_line_parsers={"omegaconf.OmegaConf.from_cli": Parameter("args_list", 0)},
    file_readers={"omegaconf.OmegaConf.load": Parameter("file_", 0)},
)
