"""What crosses from the driver to the workers, and what each side may do."""
