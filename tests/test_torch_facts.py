"""What raylint knows of torch is true of the torch that is installed."""

import inspect

import pytest

from raylint.knowledge.libraries.torch import POINT_TO_POINT, TORCH_COLLECTIVES

pytestmark = pytest.mark.ray
ONLY_ABOUT_GROUPS = {"destroy_process_group", "new_subgroups", "shrink_group"}


def test_every_public_collective_is_known_with_its_parameters():
    from torch.distributed import distributed_c10d

    checked = []
    for name in distributed_c10d.__all__:
        function = getattr(distributed_c10d, name)
        parameters = (
            [*inspect.signature(function).parameters] if inspect.isfunction(function) else []
        )
        if "group" not in parameters or name.startswith("get_") or name in ONLY_ABOUT_GROUPS:
            continue
        if f"torch.distributed.{name}" not in POINT_TO_POINT:
            known = TORCH_COLLECTIVES[f"torch.distributed.{name}"]
            assert parameters[known.group_position] == "group"
            assert known.equalises in (None, parameters[0])
            checked.append(name)
    assert len(checked) == len(TORCH_COLLECTIVES)
