"""Ray's API, by target version."""
