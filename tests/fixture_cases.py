"""Loads the fixtures: `tests/fixtures/RAYnnn/` holds scripts and project folders for that rule.

A line that must be reported ends in `# expect: RAY301`, followed by `fix`, `unsafe-fix` or `no-fix`
to say what it offers. Anything else that the rule reports is a false alarm. Ray is 2.61 unless the
fixture is a folder with a pin of its own, or has lines such as `# setting: ray-version = "2.7"`.
`NAME.py.fixed` beside a script is what all of the rule's fixes must make of it.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from raylint.engine.checker import Checker
from raylint.engine.promises import promised
from raylint.project.settings import Options

FIXTURES = Path(__file__).parent / "fixtures"
MARKER = re.compile(r"  # expect: (RAY\d{3})(?: (fix|unsafe-fix|no-fix))?$", re.MULTILINE)
GRADES = {"safe": "fix", "unsafe": "unsafe-fix", None: "no-fix"}


@dataclass(frozen=True)
class Case:
    code: str
    name: str
    files: dict

    def __str__(self):
        return f"{self.code}/{self.name}"

    @property
    def scripts(self):
        return {name: text for name, text in self.files.items() if name.endswith(".py")}

    @property
    def expected(self):
        """The grade, or None for any, by file and row."""
        return {
            (name, row): match[2]
            for name, text in self.scripts.items()
            for row, line in enumerate(text.split("\n"), 1)
            if (match := MARKER.search(line))
        }

    def write(self, folder, transform=lambda text: MARKER.sub("", text).encode()):
        for name, text in {"pyproject.toml": self._settings(), **self.files}.items():
            if not name.endswith(".fixed"):
                path = folder / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(transform(text) if name in self.scripts else text.encode())
        return folder

    def _settings(self):
        lines = re.findall(r"^# setting: (.*)", "\n".join(self.scripts.values()), re.MULTILINE)
        has_pin = any(not name.endswith((".py", ".fixed")) for name in self.files)
        if not has_pin and not any(line.startswith("ray-version") for line in lines):
            lines.append('ray-version = "2.61"')
        return "\n".join(["[tool.raylint]", f'select = ["{self.code}"]', *lines, ""])


def _load(path):
    found = [p for p in path.rglob("*") if p.is_file()] if path.is_dir() else [path]
    found += [p for p in [path.with_suffix(".py.fixed")] if p.exists()]
    base = path if path.is_dir() else path.parent
    files = {p.relative_to(base).as_posix(): p.read_text(encoding="utf-8") for p in found}
    return Case(path.parent.name, path.stem, files)


CASES = [_load(path) for path in sorted(FIXTURES.glob("RAY*/*")) if path.suffix != ".fixed"]


def checker_for(code=None, **options):
    return Checker(Options(select=code and (code,), **{"use_cache": False, **options}))


def check(folder, code=None, only=None, **options):
    """The findings under a folder, or in one file of it."""
    checker = checker_for(code, **options)
    outcome, _ = promised(checker, checker.named_files([str(only or folder)]))
    assert not outcome.internal_errors
    return outcome.findings


def places(findings, folder):
    """Each finding's grade, by file and row."""
    return {
        (Path(f.span.path).relative_to(folder).as_posix(), f.span.start.row): GRADES[
            f.fix and f.fix.applicability
        ]
        for f in findings
    }
