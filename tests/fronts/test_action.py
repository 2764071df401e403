"""The last step of action.yml, as a runner starts it, in the environment of these tests."""

import os
import sys

import pytest
import yaml
from front_cases import HANG, REPOSITORY

STEP = yaml.safe_load((REPOSITORY / "action.yml").read_text(encoding="utf-8"))["runs"]["steps"][-1]
pytestmark = pytest.mark.skipif(os.name != "posix", reason="it needs bash and a symbolic link")


@pytest.fixture
def action(project, tmp_path):
    (tmp_path / "raylint").symlink_to(sys.prefix)
    project.write({"my jobs/train.py": HANG, "shlex.py": "raise SystemExit(9)\n"})
    bash = ("bash", "-e", "-o", "pipefail", "-c", STEP["run"])
    return lambda args: project.run(*bash, ARGS=args, RUNNER_TEMP=str(tmp_path))


def test_it_annotates_and_fails(action):
    result = action("")
    assert result.status == 1
    assert result.out.startswith("::error title=raylint (RAY301 ")


def test_arguments_are_split_and_not_expanded(action, project):
    assert action("'my jobs' --exit-zero --output-format sarif -o $HOME.sarif")[:2] == (0, "")
    assert '"ruleId": "RAY301"' in project.read("$HOME.sarif")
