"""RAY8xx: how a framework that does the training is wired to Ray."""
