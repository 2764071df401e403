"""The `Trainer` is from one Lightning package, and Ray's classes are built on the other.

`lightning.pytorch` and `pytorch_lightning` are two copies of the same code, and neither accepts the
other's objects. Ray derives its strategies and callbacks from `lightning` whenever that is
installed, so a `Trainer` from `pytorch_lightning` then refuses them with a `ValueError`. Before Ray
2.8 it is the other way round, as Ray knows only `pytorch_lightning`; for Tune's callbacks that
lasts until 2.11.

## Bad

```requirements
ray[train]==2.61.0
lightning
```

```python
import pytorch_lightning as pl
from ray.train.lightning import RayDDPStrategy, RayLightningEnvironment
from ray.train.torch import TorchTrainer

from forecasts import Forecaster, Sales


def train_func():
    trainer = pl.Trainer(strategy=RayDDPStrategy(), plugins=[RayLightningEnvironment()])
    trainer.fit(Forecaster(), datamodule=Sales())


TorchTrainer(train_func).fit()
```

## Good

```requirements
ray[train]==2.61.0
lightning
```

```python
import lightning.pytorch as pl
from ray.train.lightning import RayDDPStrategy, RayLightningEnvironment
from ray.train.torch import TorchTrainer

from forecasts import Forecaster, Sales


def train_func():
    trainer = pl.Trainer(strategy=RayDDPStrategy(), plugins=[RayLightningEnvironment()])
    trainer.fit(Forecaster(), datamodule=Sales())


TorchTrainer(train_func).fit()
```

## Limits

raylint does not look at what is installed: `lightning` must be among the project's requirements, or
be imported by the script or its modules. An import that tries `lightning` first and falls back, as
Ray's does, is right in every environment.
"""

from raylint.analysis.trace.runs import Side
from raylint.knowledge.libraries.lightning import OLD_PACKAGE, PACKAGE
from raylint.rules.base import Rule
from raylint.rules.frameworks.lightning_packages import (
    package_of,
    prefers_new_package,
    rays_parts,
    sign_of_new_package,
)
from raylint.rules.frameworks.lightning_trainers import Trainer, trainers


class LightningNamespaceMix(Rule):
    code = "RAY802"
    sides = Side.WORKER | Side.TRAINABLE
    covers_unknown_jobs = True

    def check_job(self) -> None:
        for trainer in trainers(self.run):
            self._check(trainer)

    def _check(self, trainer: Trainer) -> None:
        package, target = package_of(self.program, trainer), self.target
        for part, bridge_class in rays_parts(trainer):
            name = bridge_class.rpartition(".")[2]
            cause = (part.site, "this is from the other package")
            if prefers_new_package(target, bridge_class):
                if package == OLD_PACKAGE and (sign := sign_of_new_package(self.program, target)):
                    self.report(
                        trainer.construction.site,
                        f"Ray builds {name} on {PACKAGE}, so this Trainer from {OLD_PACKAGE} fails "
                        f"on it; import from {PACKAGE}.pytorch throughout",
                        causes=[cause, sign],
                    )
                    return
            elif package == PACKAGE:
                self.report(
                    trainer.construction.site,
                    f"{target.release} builds {name} on {OLD_PACKAGE}, so this Trainer from "
                    f"{PACKAGE} fails on it; import from {OLD_PACKAGE} throughout, or upgrade Ray",
                    causes=[cause],
                    only_on=target,
                )
                return
