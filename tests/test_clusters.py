"""The shape of the cluster that a manifest describes."""

import math

import pytest

from raylint.project.clusters import anyscale_cluster, kuberay_cluster
from raylint.source.data import read_data


def document(text):
    return read_data("job.yaml", text.encode(), "YAML")[0]


def cluster(group="", container="", volumes="", top=""):
    pod = f"template: {{spec: {{containers: [{{{container}}}], volumes: [{volumes}]}}}}"
    return kuberay_cluster(
        document(f"headGroupSpec: {{}}\nworkerGroupSpecs: [{{{pod}, {group}}}]\n{top}")
    )


@pytest.mark.parametrize(
    ("group", "grows", "nodes"),
    [
        ("replicas: 2, maxReplicas: 5", False, [2]),
        ("replicas: 2, maxReplicas: 5", True, [5]),
        ("replicas: 9, maxReplicas: 5", False, [5]),
        ("replicas: 1, minReplicas: 3", False, [3]),
        ("replicas: 2, numOfHosts: 4", False, [8]),
        ("replicas: 2", True, [math.inf]),
        ("replicas: $COUNT", False, [math.inf]),
        ("replicas: 0, maxReplicas: 5", False, []),
    ],
)
def test_the_most_nodes_of_a_group(group, grows, nodes):
    found = cluster(group, top=f"enableInTreeAutoscaling: {grows}")
    assert [each.most_nodes for each in found.workers] == nodes


@pytest.mark.parametrize(
    ("group", "container", "resources"),
    [
        ("", "resources: {limits: {cpu: 1500m, nvidia.com/gpu: '2'}}", {"CPU": 2, "GPU": 2}),
        ("", "resources: {limits: {cpu: 4}}", {"CPU": 4, "GPU": 0}),
        ("rayStartParams: {num-cpus: '0'}", "resources: {limits: {cpu: 4}}", {"CPU": 0, "GPU": 0}),
        ("resources: {GPU: '8'}", "resources: {requests: {cpu: 4}}", {"GPU": 8}),
        ("", "resources: {limits: {cpu: $CPUS, amd.com/gpu: $GPUS}}", {}),
        ("", "resources: {limits: {cpu: 4}, claims: [{name: gpu}]}", {"CPU": 4}),
        ("", "resources: {limits: {cpu: 4}}, command: [sh], args: [ray start --num-cpus=9]", {}),
        ("", "", {}),
    ],
)
def test_what_a_node_offers(group, container, resources):
    assert cluster(group, container).workers[0].resources == resources


def test_only_a_volume_that_outlives_its_pod_is_shared():
    found = cluster(
        container="volumeMounts: [{name: a, mountPath: /tmp/ray}, {name: b, mountPath: /data/}]",
        volumes="{name: a, emptyDir: {}}, {name: b, nfs: {server: store}}",
    )
    paths = ["/data", "/data/runs", "/database", "/tmp/ray/runs"]
    assert [found.shares(path) for path in paths] == [True, True, False, False]


def test_an_anyscale_job_has_groups_of_unknown_machines():
    found = anyscale_cluster(document("worker_nodes: [{instance_type: g5.xlarge, max_nodes: 3}]"))
    assert [(each.most_nodes, each.resources) for each in found.workers] == [(3, {})]
    assert found.shares("/mnt/cluster_storage/runs")
    assert anyscale_cluster(document("a-saved-config")) is None
