"""A static linter for Ray Train scripts."""
