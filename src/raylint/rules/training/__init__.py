"""Training that runs and is wrong."""
