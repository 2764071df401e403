"""Ranks out of step."""
