"""A script is written for an older Ray, and nothing pins that Ray.

It runs on the machine where it was written. A new install gets the newest Ray that the pins admit,
and there it crashes, or loses its reports. So when the version is only assumed, raylint looks for
the newest release that accepts all of the script's use of Ray, and of the modules that it imports.
Every other rule checks the script against that release. What the newer Ray breaks is this one
finding, with each place as a cause.

There are two ways out. Add the pin that the message gives: old releases also need old versions of
some other packages, and it names those too. Or [migrate](../upgrading-ray.md):
`raylint --ray-version 2.61 --fix --unsafe-fixes` rewrites the job, or lists what blocks that. A
script that is half migrated is told to finish, and is given no pin: it mixes `ray.air.session` with
the names that replaced AIR's, or uses a name that came with Train V2.

## Bad

```requirements
ray[train]
```

```python
from ray.air import ScalingConfig, session
from ray.train.torch import TorchTrainer


def train_func():
    session.report({"rank": session.get_world_rank()})


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
```

## Good

```requirements
ray[train]==2.50.1
```

```python
from ray.air import ScalingConfig, session
from ray.train.torch import TorchTrainer


def train_func():
    session.report({"rank": session.get_world_rank()})


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
```

## Limits

A release accepts a script if RAY601 to RAY606 find nothing on it, so the script may need more than
they see. Only Ray 2.0 and later is tried, as far as the pins of Ray and Python admit it. If no
release accepts the script, or if those rules are selected and this one is not, each place is a
finding of its own. A place that is suppressed, is in a baseline, or whose rule is ignored does not
count. The pin is for that script, with the extras that it has now: another one that shares its
requirements may need a newer Ray.

The pins for Ray 2.50.1 and 2.6.3 are proved, the second with a variable that makes today's torch
load as one before 2.6 does. Other old releases may need more than the message names.
"""

from raylint.knowledge.compatibility import last_python_for, needs_of
from raylint.knowledge.versions import V2_AVAILABLE_FROM, Version
from raylint.rules.wording import counted, listed

_FIRST_WITHOUT_AIR = (2, 7)


def message_for(accepted: tuple[Version, Version], assumed: Version, codes: list[str]) -> str:
    """`codes` has the code of each place."""
    oldest, newest, new = (f"{major}.{minor}" for major, minor, _ in (*accepted, assumed))
    releases = newest if oldest == newest else f"{oldest} to {newest}"
    breaking = f"a new install gets Ray {new}, which breaks it in {counted(len(codes), 'place')}"
    command = f"`raylint --ray-version {new} --fix --unsafe-fixes`"
    has_both = "RAY603" in codes and accepted[0] >= _FIRST_WITHOUT_AIR
    if has_both or accepted[0] >= V2_AVAILABLE_FROM:
        return (
            f"this is half migrated, so that only Ray {releases} runs it, but {breaking}; "
            f"finish with {command} on its files, which migrates it or lists what blocks that"
        )
    needs = needs_of(accepted[1])
    pin = f"ray=={newest}.{accepted[1][2]}" + (f" with {listed(needs)}" if needs else "")
    if python := last_python_for(accepted[1]):
        pin += f" (Python {python} at most)"
    return (
        f"this is written for Ray {releases}, but {breaking}; pin {pin}, or migrate it with "
        f"{command} on its files"
    )
