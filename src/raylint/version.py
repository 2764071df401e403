"""The version of raylint."""

__version__ = "0.1.0"
