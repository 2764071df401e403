"""What a Tune trial reserves."""

from __future__ import annotations

from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import models
from raylint.analysis.trace.members import class_member
from raylint.analysis.trace.provenance import ingredients
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import (
    Class,
    Function,
    Partial,
    Unknown,
    Value,
    is_none,
    options_of,
)


@models("ray.tune.with_resources")
def _with_resources(m: Machine, call: Call) -> Value | None:
    trainable, resources = call.args.get("trainable", 0), call.args.get("resources", 1)
    for option in options_of(trainable):
        # Which of several calls holds is not worked out.
        is_first = resources is not None and m.reservations.get(option, resources) is resources
        m.reservations[option] = resources if resources and is_first else Unknown()
    return trainable


def reserved_for(m: Machine, tuning: Call, trainable: Value | None) -> Value | None:
    if any("ResourceChanging" in each.type_name for each in ingredients(tuning.args.values)):
        return Unknown()
    if not is_none(given := tuning.args.get("resources_per_trial")):
        return given
    while type(trainable) is Partial and trainable not in m.reservations:
        trainable = trainable.callee
    if trainable is not None and trainable in m.reservations:
        return m.reservations[trainable]
    if (
        type(trainable) is Class
        and class_member(trainable.lineage, "default_resource_request") is None
    ):
        return (
            None
            if all(base.startswith("ray.tune.") for base in trainable.outside_bases)
            else Unknown()
        )
    return None if type(trainable) is Function and trainable not in m.run.escaped else Unknown()
