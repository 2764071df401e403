"""numpy. What its functions and methods give is in `knowledge/tensors.py`."""

from __future__ import annotations

from raylint.knowledge.library import Library, Role, under, words

LIBRARY = Library(
    packages={"numpy": Role.READER},
    seeders=dict.fromkeys(under("numpy.random", "seed set_state"), "numpy"),
    random_prefixes=words("numpy.random."),
    pure_prefixes=words("numpy."),
    impure_prefixes=under("numpy", "load memmap fromfile"),
)
