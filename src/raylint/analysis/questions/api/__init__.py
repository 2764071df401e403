"""What the target Ray makes of the names and arguments that the code uses."""
