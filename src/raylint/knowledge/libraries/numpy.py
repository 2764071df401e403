"""numpy. What its functions and methods give is in `knowledge/tensors.py`."""

from __future__ import annotations

from raylint.knowledge.library import Library, Parameter, Role, under, words

LIBRARY = Library(
    packages={"numpy": Role.READER},
    seeders=dict.fromkeys(under("numpy.random", "seed set_state"), "numpy"),
    random_prefixes=words("numpy.random."),
    pure_prefixes=words("numpy."),
    impure_prefixes=under("numpy", "load memmap fromfile"),
    file_readers={
        **dict.fromkeys(under("numpy", "load fromfile"), Parameter("file", 0)),
        **dict.fromkeys(under("numpy", "loadtxt genfromtxt"), Parameter("fname", 0)),
    },
)
