"""The timeline on the older Rays. It installs them, so only `make proofs` names it to pytest."""

import pytest

from proofs.harness.environments import ENVIRONMENTS, NEWEST, RAY_2_44_PYDANTIC_1
from proofs.test_timeline_on_ray import check_timeline

OLDER = [each for each in ENVIRONMENTS if each.ray != NEWEST.ray and each != RAY_2_44_PYDANTIC_1]


@pytest.mark.parametrize("environment", OLDER, ids=lambda each: each.name)
def test_timeline_is_true(environment):
    check_timeline(environment)
