"""The model of each job.

`machine/` runs the code abstractly, as the driver and then as a worker, and leaves a `trace/`.
`libraries/` tells it what outside calls do. Rules read the trace through `queries/`.
"""
