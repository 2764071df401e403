"""Projects: their roots, settings, files and pins, and which file imports which."""
