"""A dataclass field has a mutable default.

A list, dict or set makes the class definition raise `ValueError: mutable default`. From Python 3.11
so does any default that cannot be hashed: an array, an ordinary dataclass, a pydantic model, one of
Ray's configs. Code that ran on 3.10 then fails on import, on the driver or on a worker. A tensor or
module is accepted, and shared by every instance.

## Bad

```python
from dataclasses import dataclass

from ray.train import ScalingConfig


@dataclass
class Experiment:
    scaling: ScalingConfig = ScalingConfig(num_workers=4)
```

## Good

```python
from dataclasses import dataclass, field

from ray.train import ScalingConfig


@dataclass
class Experiment:
    scaling: ScalingConfig = field(default_factory=lambda: ScalingConfig(num_workers=4))
```

## Fix

Uses `field(default_factory=...)`. It is safe for a display or a call whose result cannot be hashed.
It is unsafe for a name, which is copied, and for a tensor or module, since instances stop sharing
it. There is none if the default uses a class variable, or if the project reads `Class.field`, which
a factory removes. It is unsafe if a variable that holds the class may be used for that, or if the
default reads something that may change before an instance is made.

## Limits

A call whose result raylint does not know is not reported. Where the project's pins keep Python
below 3.11, a default that raises only from 3.11 is merely shared. It is then reported only if the
file that defines it, or a Ray script that imports it, changes it in place; and the fix is unsafe.
"""

from functools import partial

from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Field
from raylint.knowledge.compatibility import LENIENT_DATACLASS_PYTHON
from raylint.knowledge.mutability import Mutability
from raylint.rules.base import Rule
from raylint.rules.python.changes import changes_in_run, written_change
from raylint.rules.python.environment import confining_pins
from raylint.rules.python.fix_default_factory import use_default_factory
from raylint.rules.python.mutability import declared_default, mutability_of

_OUTCOMES = {
    Mutability.REJECTED: "defining `{}` raises ValueError",
    Mutability.UNHASHABLE: "defining `{}` raises ValueError from Python 3.11",
    Mutability.SHARED: "every `{}` shares the same one",
}


class MutableDataclassDefault(Rule):
    code = "RAY701"
    sides = Side.ANY
    covers_unknown_jobs = True

    def on_field(self, field: Field) -> None:
        default = declared_default(field.default)
        if (mutable := mutability_of(default)) is None:
            return
        mutability, change = mutable.mutability, None
        is_lenient = confining_pins(self.target, LENIENT_DATACLASS_PYTHON) is not None
        if mutability is Mutability.UNHASHABLE and is_lenient:
            mutability, change = Mutability.SHARED, written_change(self.program, field)
            if change is None and not (default and changes_in_run(self.run, default)):
                return
        outcome = _OUTCOMES[mutability].format(field.owner.node.name.value)
        crashes = mutability is not Mutability.SHARED
        origin = (
            default.site
            if default and default.site and default.site.statement != field.site
            else None
        )
        self.report(
            field.site,
            f"the default of `{field.name}` is a mutable {mutable.noun}, so {outcome}; "
            "use field(default_factory=...) with a function that makes a new one",
            causes=[(origin, "it is made here"), (change, "this changes it for all of them")],
            fix=partial(use_default_factory, program=self.program, field=field, crashes=crashes),
        )
