"""The project pins versions that cannot run this job together.

`pip` installs each of these pairs without complaint, and the job then crashes:

| Pins | What happens |
|---|---|
| pydantic 1, Ray 2.41 to 2.50 | Train V2 fails at the first checkpoint: no `model_dump_json` |
| pydantic 1, Ray 2.56 or later | `ImportError`: Ray needs pydantic 2 |
| Python 3.11 or later, Ray 2.3 or 2.4 | `ValueError: mutable default` as Ray is imported |
| Python 3.11 or later, torch 1.13 | The same, as torch is imported |
| torchdata 0.10 or later | `torchdata.datapipes` is gone, so importing it fails |

## Bad

```requirements
ray[train]==2.58.0
pydantic==1.10.21
```

```python
from ray.train.torch import TorchTrainer


def train_func():
    print("training")


TorchTrainer(train_func).fit()
```

## Good

```requirements
ray[train]==2.58.0
pydantic>=2
```

```python
from ray.train.torch import TorchTrainer


def train_func():
    print("training")


TorchTrainer(train_func).fit()
```

## Limits

The rule reads pins, never what is installed, and does not know what one package asks of another.
It is silent if a range admits a version that works, and if the pins belong to different
environments, such as `requirements.txt` and `requirements-docs.txt`. Python's version comes from
`requires-python`, `.python-version`, a conda file or an image, in the folder of Ray's pin.
"""

from collections.abc import Iterator
from typing import NamedTuple

from raylint.analysis.trace.runs import Job, Side
from raylint.knowledge import compatibility as known
from raylint.rules.base import Cause, Rule
from raylint.rules.python.environment import confining_pins, reported_checkpoint, use_of


class Clash(NamedTuple):
    versions: tuple[known.Versions, ...]
    message: str
    use: Cause = (None, "")


class IncompatiblePins(Rule):
    code = "RAY702"
    sides = Side.ANY

    def check_launch(self, job: Job) -> None:
        if job.is_tuning or job.site is None or not job.target.pins:
            return
        for versions, message, use in self._clashes(job):
            found = [confining_pins(job.target, each) for each in versions]
            if None not in found:
                pins = [pin for each in found for pin in each or ()]
                causes = [(pin.span, f"this asks for {pin.package}{pin.specifier}") for pin in pins]
                self.report(job.site, message, causes=[*causes, use])
                return

    def _clashes(self, job: Job) -> Iterator[Clash]:
        """What would go wrong for this code with each set of versions, earliest crash first."""
        ray = job.target.release if job.target.stated else "the pinned Ray"
        yield Clash(
            (known.STRICT_DATACLASS_PYTHON, known.RAY_WITH_MUTABLE_DEFAULTS),
            f'{ray} fails with "mutable default" when Python 3.11 or later imports it; '
            "pin Python 3.10, or Ray 2.5 or later",
        )
        yield Clash(
            (known.PYDANTIC_1, known.RAY_IMPORTING_PYDANTIC_2),
            f"{ray} needs pydantic 2 but pydantic 1 is pinned, so the job fails with an "
            "ImportError; pin pydantic>=2",
        )
        if use_of("torch", self.run, job) or use_of("ray.train.torch", self.run, job):
            yield Clash(
                (known.STRICT_DATACLASS_PYTHON, known.TORCH_WITH_MUTABLE_DEFAULTS),
                'the pinned torch 1.13 fails with "mutable default" when Python 3.11 or later '
                "imports it; pin torch>=2, or Python 3.10",
            )
        if datapipes := use_of(known.DATAPIPES, self.run, job):
            yield Clash(
                (known.TORCHDATA_WITHOUT_DATAPIPES,),
                "the pinned torchdata has no datapipes, so importing them fails; "
                "pin torchdata<0.10, or use an IterableDataset",
                (datapipes, "this needs torchdata.datapipes"),
            )
        if job.target.v2 and (checkpoint := reported_checkpoint(job)):
            yield Clash(
                (known.PYDANTIC_1, known.RAY_SAVING_WITH_PYDANTIC_2),
                f"Train V2 on {ray} needs pydantic 2 but pydantic 1 is pinned, so training fails "
                "at the first checkpoint; pin pydantic>=2",
                (checkpoint, "this reports a checkpoint"),
            )
