"""What fixes are made of, and the fixes that take more than a line to build."""
