"""Python and pins."""
