"""One file per rule, in a folder per family. Each opens with the page that `--explain` shows."""
