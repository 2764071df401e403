"""What calls into Python, torch, Ray and the frameworks do, as far as the rules care.

Importing the package registers every model.
"""

from raylint.analysis.libraries import (  # noqa: F401
    checkpoints,
    collections,
    distributed,
    frameworks,
    launching,
    loaders,
    networks,
    overrides,
    paths,
    python,
    ray_worker,
)
