"""What the machine leaves behind, as data, and how to read it. Nothing here runs code."""
