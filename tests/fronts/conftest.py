import pytest
from front_cases import Project

_OF_THE_SURROUNDINGS = (
    *("NO_COLOR", "FORCE_COLOR", "RAYLINT_CACHE_DIR", "GITHUB_WORKSPACE", "CI_PROJECT_DIR"),
    *("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"),
)


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for name in _OF_THE_SURROUNDINGS:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "no-gitconfig"))
    return Project(folder, capsys)
