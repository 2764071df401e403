"""RAY9xx: Ray Data's Datasets, shards and batches."""
