"""What the workers train, on which rows, and whether their replicas stay alike."""
