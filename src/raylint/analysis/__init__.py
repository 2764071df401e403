"""The model of each job.

`machine/` runs the code abstractly, first as the driver and then as a worker, and leaves a trace.
`libraries/` tells it what outside calls do. The other modules answer questions about the trace.
"""
