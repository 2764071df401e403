"""The cluster that a manifest describes: its groups of nodes, and the volumes that they share."""

from __future__ import annotations

import math
import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple

from raylint.findings import Span
from raylint.project.shell import is_substituted
from raylint.source.data import Datum

_QUANTITY = re.compile(r"(\d{1,9}(?:\.\d+)?)(m?)")
_GPU_KEY = re.compile(r"gpu$|nvidia\.com/mig-\d+g\.\d+gb$")
_UNSHARED_VOLUMES = frozenset(
    {"emptyDir", "ephemeral", "configMap", "secret", "projected", "downwardAPI"}
)
_SHARED_ON_ANYSCALE = ("/mnt/cluster_storage", "/mnt/shared_storage", "/mnt/user_storage")


class NodeGroup(NamedTuple):
    name: str
    span: Span
    """Where its size is stated, or else where it begins."""
    most_nodes: float
    """Infinite if it has no limit, or none that is known."""
    resources: Mapping[str, float]
    """The "CPU" and "GPU" that each node offers to Ray. One that is not known is absent."""


class Cluster(NamedTuple):
    span: Span
    head: NodeGroup
    workers: tuple[NodeGroup, ...]
    """Its worker groups, but for those that can never have a node."""
    shared_paths: tuple[str, ...]
    """Where a volume that may be shared between nodes is mounted; "/" for an unknown place."""

    @property
    def groups(self) -> tuple[NodeGroup, ...]:
        return (self.head, *self.workers)

    def shares(self, path: str) -> bool:
        """Whether the absolute path may be the same folder on every node."""
        path = posixpath.join(posixpath.normpath(path), "")
        return any(path.startswith(posixpath.join(each, "")) for each in self.shared_paths)


def kuberay_cluster(spec: Datum | None) -> Cluster | None:
    """From the `rayClusterSpec` of a RayJob."""
    head = spec.get("headGroupSpec") if spec else None
    listed = spec.get("workerGroupSpecs") if spec else None
    if spec is None or head is None or (listed and type(listed.value) is not list):
        return None
    autoscaling = spec.get("enableInTreeAutoscaling")
    grows = autoscaling is not None and autoscaling.value is not False
    pods = listed.items if listed else []
    groups = [_worker_group(each, grows) for each in pods]
    return Cluster(
        spec.span,
        NodeGroup("head", head.span, 1, _pod_resources(head)),
        tuple(group for group in groups if group.most_nodes),
        tuple(dict.fromkeys(path for pod in (head, *pods) for path in _shared_mounts(pod))),
    )


def anyscale_cluster(config: Datum | None) -> Cluster | None:
    """From the `compute_config` of a job file. What an instance type offers is not known."""
    listed = config.get("worker_nodes") if config else None
    if config is None or listed is None:
        return None
    groups = [
        NodeGroup(_text(each.get("name")), each.span, _count(each.get("max_nodes"), math.inf), {})
        for each in listed.items
    ]
    workers = tuple(group for group in groups if group.most_nodes)
    return Cluster(config.span, NodeGroup("head", config.span, 1, {}), workers, _SHARED_ON_ANYSCALE)


def _text(datum: Datum | None) -> str:
    return datum.value if datum is not None and type(datum.value) is str else ""


def _count(datum: Datum | None, if_absent: float) -> float:
    if datum is None:
        return if_absent
    return datum.value if type(datum.value) is int and datum.value >= 0 else math.inf


def _quantity(datum: Datum) -> float | None:
    match = _QUANTITY.fullmatch(str(datum.value))
    return float(match[1]) / (1000 if match[2] else 1) if match else None


def _worker_group(group: Datum, grows: bool) -> NodeGroup:
    """Without the autoscaler it stays at `replicas`, which KubeRay holds between the bounds."""
    limit, replicas = group.get("maxReplicas"), group.get("replicas")
    most, stated = _count(limit, math.inf), limit
    size = max(_count(replicas, math.inf), _count(group.get("minReplicas"), 0))
    if not grows and size <= most:
        most, stated = size, replicas
    nodes = most and most * max(_count(group.get("numOfHosts"), 1), 1)
    name = _text(group.get("groupName"))
    return NodeGroup(name, (stated or group).span, nodes, _pod_resources(group))


def _ray_container(group: Datum) -> Datum | None:
    containers = group.get("template", "spec", "containers")
    return containers.items[0] if containers and containers.items else None


def _pod_resources(group: Datum) -> dict[str, float]:
    """KubeRay's order: the group's `resources`, `rayStartParams`, then the container's limits."""
    container = _ray_container(group)
    if container is None or "ray start" in repr(container.get("args") or container.get("command")):
        return {}
    limits = container.get("resources", "limits")
    cpus = group.get("resources", "CPU") or group.get("resources", "cpu")
    cpus = cpus or group.get("rayStartParams", "num-cpus")
    cpus = cpus or container.get("resources", "limits", "cpu")
    gpus = group.get("resources", "GPU") or group.get("resources", "gpu")
    gpus = gpus or group.get("rayStartParams", "num-gpus")
    for key, each in limits.entries.items() if limits else ():
        gpus = gpus or (each if _GPU_KEY.search(str(key)) else None)
    found = {"CPU": cpus and _quantity(cpus), "GPU": gpus and _quantity(gpus)}
    # Ray finds a GPU by itself if the pod is given one in another way.
    may_get_gpus = container.get("resources", "claims") or "NVIDIA_" in repr(container.get("env"))
    if gpus is None and limits and limits.entries and not may_get_gpus:
        found["GPU"] = 0
    return {name: math.ceil(each) for name, each in found.items() if isinstance(each, int | float)}


def _shared_mounts(group: Datum) -> list[str]:
    """A `hostPath` counts, since it is how a filesystem that all hosts mount is passed on."""
    container, volumes = _ray_container(group), group.get("template", "spec", "volumes")
    mounts = container.get("volumeMounts") if container else None
    unshared = {
        _text(volume.get("name"))
        for volume in (volumes.items if volumes else ())
        if not _UNSHARED_VOLUMES.isdisjoint(volume.entries)
    }
    paths = [
        _text(mount.get("mountPath"))
        for mount in (mounts.items if mounts else ())
        if _text(mount.get("name")) not in unshared
    ]
    return [posixpath.normpath(p) if p and not is_substituted(p) else "/" for p in paths]
