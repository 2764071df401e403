"""attrs, whose helpers work like those of dataclasses."""

from __future__ import annotations

from raylint.analysis.libraries.python.objects import fields_as_dict, replaced_fields
from raylint.analysis.outside.registry import models

models("attrs.asdict")(fields_as_dict)
models("attrs.evolve")(replaced_fields)
