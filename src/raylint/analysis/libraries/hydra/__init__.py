"""Hydra: the config that it composes for a script, and the objects that it builds."""
