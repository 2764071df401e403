"""Starts Ray, prints its address, and keeps it running until the sandbox ends."""

import json
import logging
import signal
import sys
import warnings

import ray

warnings.simplefilter("ignore")
context = ray.init(
    address="local",
    num_cpus=json.loads(sys.argv[1]),
    num_gpus=json.loads(sys.argv[2]),
    object_store_memory=256 * 2**20,
    include_dashboard=False,
    log_to_driver=False,
    logging_level=logging.ERROR,
)
print(context.address_info["gcs_address"], flush=True)
while True:
    signal.pause()
