"""Progress bars, which give what they are given."""

from __future__ import annotations

from raylint.analysis.libraries.python.iteration import range_of, view_of
from raylint.analysis.outside.registry import models

models("tqdm.tqdm")(view_of)
models("tqdm.trange")(range_of)
