"""Adds a node with a loopback address and a disk of its own, as `ray.cluster_utils` adds one."""

import json
import signal
import sys

from mounts import mount_own_disk


def join(address, number, size):
    # Only now, since importing Ray starts threads.
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    settings = RayParams(
        gcs_address=address,
        # Ray Train tells machines apart by their addresses.
        node_ip_address=f"127.0.0.{number + 1}",
        num_cpus=size["cpus"],
        num_gpus=size["gpus"],
        object_store_memory=128 * 2**20,
        # All nodes have one set of ports, so the kernel must choose.
        min_worker_port=0,
        max_worker_port=0,
        dashboard_agent_listen_port=0,
    )
    return Node(settings, head=False, shutdown_at_exit=False, spawn_reaper=False)


address, number = sys.argv[1], int(sys.argv[2])
mount_own_disk(number)
node = join(address, number, json.loads(sys.argv[3]))
print("joined", flush=True)
while True:
    signal.pause()
