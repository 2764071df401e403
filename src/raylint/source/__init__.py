"""From bytes to a parsed module and back: encodings, notebooks, positions and edits."""
