"""Checkpoints and results."""
