"""What crosses from the driver to the workers."""
