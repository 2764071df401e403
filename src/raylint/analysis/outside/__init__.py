"""What the models of libraries are built from."""
