"""A submodule of Ray is used as an attribute, and nothing imports it.

`import ray` does not load `ray.train` or `ray.tune`, and `import ray.train` does not load
`ray.train.torch`. The first use raises `AttributeError: module 'ray' has no attribute 'train'`.

## Bad

```python
import ray

scaling = ray.train.ScalingConfig(num_workers=2)
```

## Good

```python
import ray
import ray.train

scaling = ray.train.ScalingConfig(num_workers=2)
```

## Fix

Safe: adds the import.

## Limits

Any import that loads the submodule on the target Ray silences the rule (`ray.tune` loads
`ray.train`), wherever it stands in this file or in another that may be loaded with it. So does an
import of RLlib, of Serve, or of a package that is built on Ray. `ray.data` loads itself.
"""

from functools import partial

import libcst as cst

from raylint.analysis.syntax.lexical import Use
from raylint.findings import Fix
from raylint.fixing.editor import Editor
from raylint.fixing.imports import import_submodule
from raylint.knowledge import timeline
from raylint.rules.api.fallbacks import is_excused
from raylint.rules.api.shared import is_checked
from raylint.rules.api.submodules import deepest_submodule, import_pattern, may_be_loaded
from raylint.rules.base import FileRule


class SubmoduleNotImported(FileRule):
    code = "RAY608"

    def applies(self) -> bool:
        return is_checked(self.program.target)

    def check_file(self) -> None:
        release = timeline.release_of(self.program.target)
        first_uses: dict[str, Use] = {}
        for use in self.names.ray_uses:
            module = deepest_submodule(use.dotted, use.imported, release)
            is_new = not any(f"{earlier}.".startswith(f"{module}.") for earlier in first_uses)
            if module and is_new and not is_excused(self.names, use.chain):
                first_uses[module] = use
        for module, use in first_uses.items():
            if may_be_loaded(module, self.names, release):
                continue
            self.report(
                self.site(use.part(module)),
                f"nothing imports {module}, so this raises AttributeError; import {module}",
                fix=partial(_add_import, module, use.name),
                unless_nearby=import_pattern(module, release),
            )


def _add_import(module: str, use: cst.Name, editor: Editor) -> Fix:
    import_submodule(editor, module, use)
    return editor.safe(f"import {module}")
